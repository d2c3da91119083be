#include "extract/fingerprint.h"

#include "base/hash.h"
#include "keywords/words.h"

enum {
    MAX_HASHES = 1 << 20,        /* words, and blocks; a page with more is told apart well enough by these */
    MAX_UNSPACED_CHARACTERS = 3, /* make a word in the scripts of East and South Asia */
    WINDOW = 64,
    MAX_WORDS_OF_DATE = 4,
    MIN_DAYS_OF_GRID = 20,
};

/* A bit for each of some bytes of text. */
struct window {
    uint64_t in_word; /* not an ASCII separator */
    uint64_t unusual; /* a digit, or the start of other punctuation or of a script without spaces */
};

/* Never 0, which stands for no text. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 29) | 1;
}

static uint64_t fold(block bytes)
{
    block_halves halves = (block_halves)bytes;
    return le64toh(halves[0]) + le64toh(halves[1]) * UINT64_C(0xD6E8FEB86659FD93);
}

/* `letters` are in lower case, and all zero for a number. */
ALWAYS_INLINE void add_word(struct fingerprinter *fingerprinter, uint64_t spelling, block letters)
{
    struct text_fingerprint *fingerprint = &fingerprinter->source->document->fingerprint;
    uint64_t word = fold(letters);
    fingerprinter->block = mix(fingerprinter->block << 1, spelling);
    if (word)
        fingerprint->whole = mix(fingerprint->whole << 1, word);
    if (word && fingerprint->words.count < MAX_HASHES)
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->words, mix(0, word));
}

static void note_number(struct block_parts *parts, str digits)
{
    uint64_t number = 0;
    if (word_is_year(digits))
        parts->years++;
    else if (digits.len <= 2 && str_to_u64(digits, &number))
        parts->short_numbers++;
    else
        parts->other_numbers++;
    parts->last_number = (unsigned)number;
}

/* Takes a word or number, or else one separator. Outside ASCII, all but common punctuation is a letter. */
static void take_word(struct fingerprinter *fingerprinter, str *text)
{
    block spelling = {0}, letters = {0};
    size_t length = 0;
    for (size_t count = 0, unspaced = 0; length < text->len; length++) {
        uint8_t byte = text->ptr[length];
        bool is_letter = byte < 0x80 ? ascii_is_alpha(byte) : byte != 0xC2 && byte != 0xE2;
        if ((!is_letter && !ascii_is_digit(byte)) || (byte >= 0xE0 && unspaced++ == MAX_UNSPACED_CHARACTERS))
            break;
        spelling[length % BLOCK_SIZE] = (uint8_t)(spelling[length % BLOCK_SIZE] * 31 + byte);
        if (is_letter) {
            letters[count % BLOCK_SIZE] =
                (uint8_t)(letters[count % BLOCK_SIZE] * 31 + ascii_lower((char)byte));
            count++;
        }
    }
    if (length && !fold(letters))
        note_number(&fingerprinter->parts, str_head(*text, length));
    if (length)
        add_word(fingerprinter, fold(spelling), letters);
    else
        length = (uint8_t)text->ptr[0] == 0xE2 ? 3 : (uint8_t)text->ptr[0] == 0xC2 ? 2 : 1;
    *text = str_skip(*text, length);
}

ALWAYS_INLINE struct window window_of(str text, const char *readable_end)
{
    struct window window = {0};
    for (size_t at = 0; at < MIN(text.len, WINDOW); at += BLOCK_SIZE) {
        block bytes = block_head(block_load(text.ptr + at, readable_end, ' '), text.len - at);
        block_marks digits = block_in_range(bytes, '0', '9');
        window.in_word |=
            (uint64_t)block_bits(block_in_range(bytes | 0x20, 'a', 'z') | digits | (bytes >= 0x80)) << at;
        window.unusual |= (uint64_t)block_bits(digits | (bytes >= 0xE0) | (bytes == 0xC2)) << at;
    }
    return window;
}

/*
 * As take_word() for each word that ends within the next window. Most are a few letters of an alphabet, and
 * are hashed without a loop, whose end the processor could not predict.
 */
static void take_window(struct fingerprinter *fingerprinter, str *text, const char *readable_end)
{
    struct window window = window_of(*text, readable_end);
    uint64_t starts = window.in_word & ~(window.in_word << 1), ends = ~window.in_word & window.in_word << 1;
    for (; ends; starts &= starts - 1, ends &= ends - 1) {
        str word = str_between(text->ptr + __builtin_ctzll(starts), text->ptr + __builtin_ctzll(ends));
        if (word.len <= BLOCK_SIZE && !(window.unusual & ((ends & -ends) - (starts & -starts)))) {
            block bytes = block_head(block_load(word.ptr, readable_end, ' '), word.len);
            add_word(fingerprinter, fold(bytes), block_lower(bytes));
            continue;
        }
        while (word.len)
            take_word(fingerprinter, &word);
    }
    if (starts == 1)
        take_word(fingerprinter, text);
    else
        *text = str_skip(*text, starts ? __builtin_ctzll(starts) : WINDOW);
}

void fingerprint_add_text(struct fingerprinter *fingerprinter, str text)
{
    str body = fingerprinter->source->body;
    bool is_in_body = (uintptr_t)text.ptr - (uintptr_t)body.ptr < body.len;
    const char *readable_end = end_of(is_in_body ? body : text);
    while (text.len)
        take_window(fingerprinter, &text, readable_end);
}

/* Beside a date in figures, words say something. Beside a mere year they are taken for its month and day. */
static void add_to_undated(struct fingerprinter *fingerprinter, struct text_fingerprint *fingerprint)
{
    const struct block_parts *parts = &fingerprinter->parts;
    size_t first =
        fingerprint->block_ends.count ? fingerprint->block_ends.items[fingerprint->block_ends.count - 1] : 0;
    size_t words = fingerprint->words.count - first;
    bool is_date = parts->years && !parts->other_numbers && parts->short_numbers <= 2 * parts->years;
    if (is_date && parts->short_numbers == 2 * parts->years) {
        for (size_t i = first; i < first + words; i++)
            fingerprinter->worded = mix(fingerprinter->worded << 1, fingerprint->words.items[i]);
    } else if (words > (is_date ? MAX_WORDS_OF_DATE * parts->years : 0)) {
        fingerprinter->worded = mix(fingerprinter->worded << 1, fingerprinter->block);
    } else if (!is_date) {
        fingerprinter->figures = mix(fingerprinter->figures << 1, fingerprinter->block);
        fingerprinter->days += parts->last_number == fingerprinter->last_figure + 1;
        fingerprinter->last_figure = parts->last_number;
    }
    fingerprint->undated =
        fingerprinter->worded + (fingerprinter->days < MIN_DAYS_OF_GRID ? fingerprinter->figures : 0);
}

void fingerprint_end_block(struct fingerprinter *fingerprinter)
{
    struct text_fingerprint *fingerprint = &fingerprinter->source->document->fingerprint;
    if (fingerprinter->block && fingerprint->blocks.count < MAX_HASHES) {
        add_to_undated(fingerprinter, fingerprint);
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->blocks, fingerprinter->block);
        VEC_PUSH_IN(fingerprinter->source->arena, &fingerprint->block_ends,
                    (uint32_t)fingerprint->words.count);
    }
    fingerprinter->block = 0;
    fingerprinter->parts = (struct block_parts){0};
}

void fingerprint_add_verbatim(struct source *source, str raw)
{
    uint64_t *hash = &source->document->fingerprint.verbatim;
    raw = trimmed(raw);
    if (raw.len)
        *hash = mix(*hash << 1, hash64(raw, 0));
}
