#include "extract/fingerprint.h"

enum {
    MAX_HASHES = 1 << 20,        /* words, and blocks; a page with more is told apart well enough by these */
    MAX_UNSPACED_CHARACTERS = 3, /* make a word in the scripts of East and South Asia */
};

/* Never 0, which stands for no text. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 29) | 1;
}

/* Takes a word or number, or else one separator. Outside ASCII, all but common punctuation is a letter. */
static void take_word(struct fingerprinter *fingerprinter, str *text)
{
    uint64_t word = 0, letters = 0;
    size_t length = 0, unspaced = 0;
    for (; length < text->len; length++) {
        uint8_t byte = text->ptr[length];
        bool is_letter = byte < 0x80 ? ascii_is_alpha(byte) : byte != 0xC2 && byte != 0xE2;
        if (!is_letter && !ascii_is_digit(byte))
            break;
        if (byte >= 0xE0 && unspaced++ == MAX_UNSPACED_CHARACTERS)
            break;
        word = word * 257 + byte;
        letters = is_letter ? letters * 257 + (uint8_t)ascii_lower((char)byte) : letters;
    }
    if (length == 0)
        length = (uint8_t)text->ptr[0] == 0xE2 ? 3 : (uint8_t)text->ptr[0] == 0xC2 ? 2 : 1;
    *text = str_skip(*text, length);
    struct text_fingerprint *fingerprint = &fingerprinter->source->document->fingerprint;
    if (word)
        fingerprinter->block = mix(fingerprinter->block << 1, word);
    if (letters)
        fingerprint->whole = mix(fingerprint->whole << 1, letters);
    if (letters && fingerprint->words.count < MAX_HASHES)
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->words, mix(0, letters));
}

void fingerprint_add_text(struct fingerprinter *fingerprinter, str text)
{
    while (text.len)
        take_word(fingerprinter, &text);
}

void fingerprint_end_block(struct fingerprinter *fingerprinter)
{
    struct text_fingerprint *fingerprint = &fingerprinter->source->document->fingerprint;
    if (fingerprinter->block && fingerprint->blocks.count < MAX_HASHES) {
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->blocks, fingerprinter->block);
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->block_ends,
                    (uint32_t)fingerprint->words.count);
    }
    fingerprinter->block = 0;
}
