#include "config/formats/yaml.h"

#include <yaml.h>

#include "config/identity.h"
#include "config/source.h"

enum {
    NESTING_LIMIT = 8, /* of lists and mappings, and of files that name one another */
    ANCHOR_LIMIT = 1000,
};

struct reader {
    struct loader *loader;
    const char *path;
    yaml_document_t document;
    unsigned files_open;
};

static bool read_file(struct loader *loader, const struct written *file, unsigned files_open);

static struct source_location location_at(const struct reader *reader, yaml_mark_t mark)
{
    return (struct source_location){reader->path, (unsigned)mark.line + 1};
}

static yaml_node_t *node_at(struct reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

/* Empty for a list or a mapping. */
static str text_of(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return S("");
    return (str){(const char *)node->data.scalar.value, node->data.scalar.length};
}

static bool is_null(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!text_of(node).len || str_is_one_of(text_of(node), "~ null"));
}

#define PAIR_EACH(pair, node) \
    for (yaml_node_pair_t * (pair) = (node)->data.mapping.pairs.start; \
         (pair) < (node)->data.mapping.pairs.top; (pair)++)
#define ITEM_EACH(item, node) \
    for (yaml_node_item_t * (item) = (node)->data.sequence.items.start; \
         (item) < (node)->data.sequence.items.top; (item)++)

static struct written written_at(const struct reader *reader, const char *name, const yaml_node_t *node)
{
    str text = is_null(node) ? S("") : text_of(node);
    if (str_ends(text, S("\n"))) /* of a block scalar */
        text.len--;
    return (struct written){LAYER_YAML, location_at(reader, node->start_mark), name, text};
}

/* A header or a field may be written as a mapping, which is also what `Name: value` is without quotes. */
static bool read_pairs(struct reader *reader, struct values *values, const struct option *option,
                       yaml_node_t *node)
{
    PAIR_EACH (pair, node) {
        const yaml_node_t *content = node_at(reader, pair->value);
        struct written written = written_at(reader, option->name, content);
        if (content->type != YAML_SCALAR_NODE)
            return refuse_written(reader->loader, &written, "expected a text here; put it in quotes");
        written.text = str_of(arena_printf(reader->loader->arena, "%.*s%s%.*s",
                                           STR_ARG(text_of(node_at(reader, pair->key))),
                                           option->kind == KIND_HEADER ? ": " : "=", STR_ARG(written.text)));
        if (!values_set(reader->loader, values, option->id, written))
            return false;
    }
    return true;
}

static bool read_single(struct reader *reader, struct values *values, const struct option *option,
                        yaml_node_t *node)
{
    struct written written = written_at(reader, option->name, node);
    if (node->type == YAML_MAPPING_NODE && (option->kind == KIND_HEADER || option->kind == KIND_FIELD))
        return read_pairs(reader, values, option, node);
    if (node->type != YAML_SCALAR_NODE)
        return refuse_written(
            reader->loader, &written,
            "takes one value here, and this is a %s; if it is meant as text, put it in quotes",
            node->type == YAML_MAPPING_NODE ? "mapping" : "list");
    if (str_find_char(written.text, '\0') != STR_NONE)
        return refuse_written(reader->loader, &written,
                              "the value holds a NUL; for a backslash, use single quotes");
    return values_set(reader->loader, values, option->id, written);
}

static bool read_option(struct reader *reader, struct values *values, const struct option *option,
                        yaml_node_t *node)
{
    bool takes_list = (option->traits & REPEATS) || option->kind == KIND_CHOICES;
    if ((option->traits & REPEATS) && is_null(node))
        return true;
    if (!takes_list || node->type != YAML_SEQUENCE_NODE)
        return read_single(reader, values, option, node);
    ITEM_EACH (item, node)
        if (!read_single(reader, values, option, node_at(reader, *item)))
            return false;
    return true;
}

/* `own_key` is the one key of this mapping that is no option, and that the caller reads. */
static bool read_options(struct reader *reader, yaml_node_t *mapping, struct values *values,
                         const char *own_key)
{
    struct loader *loader = reader->loader;
    bool is_site = values != &loader->values;
    bool seen[OPTION_COUNT + 1] = {0};
    PAIR_EACH (pair, mapping) {
        const yaml_node_t *key = node_at(reader, pair->key);
        struct source_location location = location_at(reader, key->start_mark);
        const struct option *option = option_named(text_of(key));
        if (!option && !str_eq(text_of(key), str_of(own_key))) {
            str typed = str_head(text_of(key), str_find_char(text_of(key), ':'));
            struct suggestion suggestion = {.typed = typed};
            suggestion_offer(&suggestion, str_of(own_key));
            suggestion_offer_options(&suggestion, COMMAND_LINE_ONLY);
            return refuse_at(
                loader, location, "unknown key '%.*s'%s", STR_ARG(typed),
                advice_from(loader, &suggestion, "; the keys are the long options of hallpass --help"));
        }
        bool *was_seen = &seen[option ? option->id : OPTION_COUNT];
        if (*was_seen)
            return refuse_at(loader, location,
                             "'%.*s' stands twice; keep one, with a list if it has several values",
                             STR_ARG(text_of(key)));
        *was_seen = true;
        if (option && (option->traits & COMMAND_LINE_ONLY))
            return refuse_at(loader, location, "%s is for the command line; remove it here",
                             option->long_form);
        if (option && is_site && !(option->traits & PER_SITE))
            return refuse_at(loader, location, "'%s' holds for the whole crawl; move it out of 'sites'",
                             option->name);
        if (option && !read_option(reader, values, option, node_at(reader, pair->value)))
            return false;
    }
    return true;
}

static yaml_node_t *value_under(struct reader *reader, yaml_node_t *mapping, str key)
{
    if (mapping->type == YAML_MAPPING_NODE)
        PAIR_EACH (pair, mapping)
            if (str_eq(text_of(node_at(reader, pair->key)), key))
                return node_at(reader, pair->value);
    return NULL;
}

static bool read_site(struct reader *reader, yaml_node_t *entry)
{
    struct loader *loader = reader->loader;
    struct source_location location = location_at(reader, entry->start_mark);
    struct values values = {0};
    if (entry->type == YAML_MAPPING_NODE && !read_options(reader, entry, &values, "origin"))
        return false;
    const yaml_node_t *origin_node = value_under(reader, entry, S("origin"));
    if (!origin_node)
        return refuse_at(loader, location,
                         "each entry of 'sites' starts with '- origin: https://example.org'");
    struct value origin;
    if (!value_parse(loader, OPTION_HOST, written_at(reader, "origin", origin_node), &origin))
        return false;
    struct site_options *site = loader_add_site(loader, &origin.url, location);
    if (!site)
        return false;
    site->values = values;
    site->borrows = !options_have_credentials(&values);
    return true;
}

static bool read_sites(struct reader *reader, yaml_node_t *sites)
{
    if (!sites || is_null(sites))
        return true;
    if (sites->type != YAML_SEQUENCE_NODE)
        return read_site(reader, sites);
    ITEM_EACH (item, sites)
        if (!read_site(reader, node_at(reader, *item)))
            return false;
    return true;
}

/* A file that `config` names is read first, so that this one's keys win. */
static bool read_root(struct reader *reader, yaml_node_t *root)
{
    struct loader *loader = reader->loader;
    if (!root || is_null(root))
        return true;
    if (root->type != YAML_MAPPING_NODE)
        return refuse_at(loader, location_at(reader, root->start_mark),
                         "expected lines of 'key: value', with a space after the colon, as in 'urls: "
                         "[https://example.org/]'");
    const yaml_node_t *included = value_under(reader, root, S("config"));
    struct value file;
    if (included && !(value_parse(loader, OPTION_CONFIG, written_at(reader, "config", included), &file) &&
                      read_file(loader, &file.written, reader->files_open)))
        return false;
    return read_options(reader, root, &loader->values, "sites") &&
           read_sites(reader, value_under(reader, root, S("sites")));
}

static bool refuse_syntax(struct reader *reader, const yaml_parser_t *parser, struct source source)
{
    if (parser->error == YAML_READER_ERROR) {
        source_take(&source, parser->problem_offset);
        return refuse_at(reader->loader, source.location, "%s; save the file as UTF-8", parser->problem);
    }
    bool has_context = parser->context && parser->context_mark.line != parser->problem_mark.line;
    const char *context = has_context ? arena_printf(reader->loader->arena, " %s from line %zu",
                                                     parser->context, parser->context_mark.line + 1)
                                      : "";
    return refuse_at(
        reader->loader, location_at(reader, parser->problem_mark),
        "bad YAML: %s%s; indent with spaces, and put values with special characters in single quotes",
        parser->problem, context);
}

static void parser_init(yaml_parser_t *parser, const struct source *source)
{
    mem_checked(yaml_parser_initialize(parser) ? parser : NULL);
    yaml_parser_set_input_string(parser, (const unsigned char *)source->rest.ptr, source->rest.len);
}

/* libyaml takes quadratic time for deep nesting and many anchors, so its tokens are counted first. */
static bool check_shape(struct reader *reader, const struct source *source)
{
    yaml_parser_t parser;
    parser_init(&parser, source);
    unsigned depth = 0, anchors = 0;
    bool ok = true;
    for (yaml_token_t token; ok && yaml_parser_scan(&parser, &token) && token.type != YAML_NO_TOKEN;) {
        if (token.type == YAML_FLOW_SEQUENCE_START_TOKEN || token.type == YAML_FLOW_MAPPING_START_TOKEN)
            depth++;
        else if (depth &&
                 (token.type == YAML_FLOW_SEQUENCE_END_TOKEN || token.type == YAML_FLOW_MAPPING_END_TOKEN))
            depth--;
        else if (token.type == YAML_ANCHOR_TOKEN)
            anchors++;
        if (depth > NESTING_LIMIT || anchors > ANCHOR_LIMIT)
            ok = refuse_at(reader->loader, location_at(reader, token.start_mark),
                           "over the limit of %d nested brackets or %d anchors", NESTING_LIMIT, ANCHOR_LIMIT);
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return ok;
}

static bool read_file(struct loader *loader, const struct written *file, unsigned files_open)
{
    struct reader reader = {.loader = loader, .path = file->text.ptr, .files_open = files_open + 1};
    struct source source;
    if (files_open == NESTING_LIMIT)
        return refuse_written(loader, file, "the files name each other in a circle, or over %d deep",
                              NESTING_LIMIT);
    if (!source_open(loader, reader.path, file, &source) || !check_shape(&reader, &source))
        return false;
    yaml_parser_t parser;
    parser_init(&parser, &source);
    bool ok = true;
    for (bool has_more = true; ok && has_more;) { /* a "---" line starts another document */
        if (!yaml_parser_load(&parser, &reader.document)) {
            ok = refuse_syntax(&reader, &parser, source);
            break;
        }
        yaml_node_t *root = yaml_document_get_root_node(&reader.document);
        has_more = root != NULL;
        ok = read_root(&reader, root);
        yaml_document_delete(&reader.document);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool yaml_file_read(struct loader *loader, const struct written *file)
{
    return read_file(loader, file, 0);
}
