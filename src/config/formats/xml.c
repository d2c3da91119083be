#include "config/formats/xml.h"

#include <expat.h>

#include "config/source.h"

struct builder {
    struct arena *arena;
    XML_Parser parser;
    struct source_location start; /* of what the parser is given */
    struct xml_element *open;
    struct buf text;
};

static struct source_location current_location(const struct builder *builder)
{
    return (struct source_location){
        builder->start.file, builder->start.line - 1 + (unsigned)XML_GetCurrentLineNumber(builder->parser)};
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    struct arena *arena = builder->arena;
    struct xml_element *element = ARENA_NEW(arena, struct xml_element);
    *element = (struct xml_element){.name = arena_cstr(arena, str_of(name)),
                                    .location = current_location(builder),
                                    .parent = builder->open};
    for (; attributes[0]; attributes += 2)
        VEC_PUSH_IN(arena, &element->attributes,
                    (struct xml_attribute){arena_str(arena, str_of(attributes[0])),
                                           arena_str(arena, str_of(attributes[1]))});
    VEC_PUSH_IN(arena, &builder->open->children, element);
    builder->open = element;
    builder->text.len = 0;
}

static void on_text(void *context, const char *text, int length)
{
    struct builder *builder = context;
    buf_add(&builder->text, (str){text, (size_t)length});
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct builder *builder = context;
    if (!builder->open->children.count)
        builder->open->text = arena_str(builder->arena, str_trim(buf_str(&builder->text)));
    builder->open = builder->open->parent;
}

static bool parse(struct loader *loader, const struct source *source, struct xml_element *document)
{
    struct builder builder = {
        loader->arena, mem_checked(XML_ParserCreate(NULL)), source->location, document, {0}};
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder.parser, on_text);
    bool ok = XML_Parse(builder.parser, source->rest.ptr, (int)source->rest.len, true) == XML_STATUS_OK ||
              refuse_at(loader, current_location(&builder),
                        "bad XML: %s; check that the file is UTF-8, that values have quotes, and that & and "
                        "< are written &amp; and &lt;",
                        XML_ErrorString(XML_GetErrorCode(builder.parser)));
    XML_ParserFree(builder.parser);
    buf_release(&builder.text);
    return ok;
}

const struct xml_element *xml_read(struct loader *loader, const char *path, const struct written *named_by,
                                   const char *root_name)
{
    struct source source;
    if (!source_open(loader, path, named_by, &source))
        return NULL;
    source_skip_space(&source); /* XML allows none before its declaration */
    struct xml_element *document = ARENA_NEW(loader->arena, struct xml_element);
    if (!parse(loader, &source, document))
        return NULL;
    const struct xml_element *root = document->children.items[0];
    if (xml_is(root, root_name))
        return root;
    (void)refuse_at(loader, root->location, "the outermost element must be <%s>, and is <%s>", root_name,
                    root->name);
    return NULL;
}

bool xml_is(const struct xml_element *element, const char *name)
{
    return str_eq_nocase(str_of(element->name), str_of(name));
}

str xml_attribute(const struct xml_element *element, const char *name)
{
    VEC_EACH (attribute, &element->attributes)
        if (str_eq_nocase(attribute->name, str_of(name)))
            return attribute->value;
    return S("");
}

str xml_child_text(const struct xml_element *element, const char *name)
{
    VEC_EACH (child, &element->children)
        if (xml_is(*child, name) && (*child)->text.len)
            return (*child)->text;
    return S("");
}
