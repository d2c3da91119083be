/* How the parts of an archive name each other. */
#include "documents/archive_private.h"

static str folder_of(str path)
{
    size_t slash = str_find_last(path, '/');
    return str_head(path, slash == STR_NONE ? 0 : slash + 1);
}

static void add_unescaped(struct buf *out, str text)
{
    while (text.len) {
        int byte = str_escaped_byte(text);
        buf_add_char(out, (char)(byte < 0 ? text.ptr[0] : byte));
        text = str_skip(text, byte < 0 ? 1 : 3);
    }
}

static str resolve(struct archive *archive, str base, str target)
{
    struct buf path = {0};
    if (!str_take(&target, S("/")))
        buf_add(&path, folder_of(base));
    while (target.len) {
        str segment = str_next(&target, '/');
        if (IS(segment, "..") && path.len) {
            path.len = folder_of(str_head(buf_str(&path), path.len - 1)).len;
        } else if (!IS(segment, ".") && !IS(segment, "..")) {
            add_unescaped(&path, segment);
            buf_add(&path, target.len ? S("/") : S(""));
        }
    }
    str kept = archive_keep(archive, buf_str(&path));
    buf_release(&path);
    return kept;
}

void relations_add(struct archive *archive, struct relations *relations, str base, str id, str type,
                   str target)
{
    if (!draft_reserve(archive->draft, id.len))
        return;
    struct relation *relation = ARENA_NEW(&archive->arena, struct relation);
    *relation = (struct relation){archive_keep(archive, type), resolve(archive, base, target)};
    VEC_PUSH_IN(&archive->arena, &relations->all, relation);
    map_put(&relations->by_id, id)->value = relation;
}

str relations_find(const struct relations *relations, const char *type)
{
    VEC_EACH (relation, &relations->all)
        if (str_eq((*relation)->type, str_of(type)))
            return (*relation)->path;
    return S("");
}

struct relationships {
    struct xml_reader xml;
    struct archive *archive;
    str part;
    struct relations relations;
};

static void start_relationship(void *self, const struct xml_element *element)
{
    struct relationships *reader = self;
    str type = element_attribute(element, "Type");
    if (IS(element->name, "Relationship") && !IS(element_attribute(element, "TargetMode"), "External"))
        relations_add(reader->archive, &reader->relations, reader->part, element_attribute(element, "Id"),
                      str_skip(type, folder_of(type).len), element_attribute(element, "Target"));
}

struct relations read_relationships(struct archive *archive, str part)
{
    struct relationships reader = {.xml.start = start_relationship, .archive = archive, .part = part};
    struct buf path = {0};
    str folder = folder_of(part), name = str_skip(part, folder.len);
    buf_printf(&path, "%.*s_rels/%.*s.rels", STR_ARG(folder), STR_ARG(name));
    if (archive_has(archive, buf_str(&path)))
        archive_read_xml(archive, buf_str(&path), &reader.xml);
    buf_release(&path);
    return reader.relations;
}
