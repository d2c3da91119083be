#include <malloc.h>

#include "documents/xml_private.h"

enum {
    MAX_PARSER_MEMORY = 8 << 20,
    MAX_NUMBER = 1000000,
};

/* --- One bound for long tokens, deep nesting and countless names. Expat's allocator takes no context. --- */

static _Thread_local size_t parser_memory;

static void *resize(void *memory, size_t size)
{
    size_t others = parser_memory - malloc_usable_size(memory);
    if (size > MAX_PARSER_MEMORY || others + size > MAX_PARSER_MEMORY)
        return NULL;
    memory = mem_resize(memory, MAX(size, 1), 1);
    parser_memory = others + malloc_usable_size(memory);
    return memory;
}

static void *allocate(size_t size)
{
    return resize(NULL, size);
}

static void release(void *memory)
{
    parser_memory -= malloc_usable_size(memory);
    free(memory);
}

/* --- Events. --- */

static str local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return str_of(colon ? colon + 1 : name);
}

static void on_start(void *self, const char *name, const char **attributes)
{
    struct xml_reader *reader = self;
    struct xml_element element = {local_name(name), attributes};
    if (reader->skipped_depth || (reader->skipped && str_is_one_of(element.name, reader->skipped)))
        reader->skipped_depth++;
    else if (reader->start)
        reader->start(reader, &element);
}

static void on_end(void *self, const char *name)
{
    struct xml_reader *reader = self;
    if (reader->skipped_depth)
        reader->skipped_depth--;
    else if (reader->end)
        reader->end(reader, local_name(name));
}

static void on_text(void *self, const char *text, int length)
{
    struct xml_reader *reader = self;
    if (!reader->skipped_depth && reader->text)
        reader->text(reader, (str){text, (size_t)length});
}

/* No format here declares entities, and a bomb would. */
static void on_doctype(void *self, const char *name, const char *system, const char *public, int has_subset)
{
    (void)name, (void)system, (void)public;
    if (has_subset)
        XML_StopParser(((struct xml_reader *)self)->parser, XML_FALSE);
}

void xml_begin(struct xml_reader *reader)
{
    static const XML_Memory_Handling_Suite memory = {allocate, resize, release};
    reader->parser = mem_checked(XML_ParserCreate_MM(NULL, &memory, NULL));
    reader->skipped_depth = 0;
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader->parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader->parser, on_doctype);
}

bool xml_feed(struct xml_reader *reader, str piece)
{
    return XML_Parse(reader->parser, piece.ptr, (int)piece.len, piece.len == 0) == XML_STATUS_OK;
}

void xml_end(struct xml_reader *reader)
{
    XML_ParserFree(reader->parser);
}

str element_attribute(const struct xml_element *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (name[0] == ':' ? str_ends(str_of(*pair), str_of(name)) : str_eq(local_name(*pair), str_of(name)))
            return str_of(pair[1]);
    return S("");
}

unsigned element_number(const struct xml_element *element, const char *name, unsigned fallback)
{
    uint64_t number;
    return str_to_u64(element_attribute(element, name), &number) ? (unsigned)MIN(number, MAX_NUMBER)
                                                                 : fallback;
}
