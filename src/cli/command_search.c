/* `hallpass search`. */
#include "base/utf8.h"
#include "cli/commands.h"
#include "output/search/query.h"
#include "output/text.h"

/* JSON allows DEL and the C1 controls as they are, but a terminal would act on them. */
static void print_json(str json)
{
    while (json.len) {
        const char *start = json.ptr;
        uint32_t c = utf8_next(&json);
        if (c >= 0x7F && c <= 0x9F)
            printf("\\u%04x", (unsigned)c);
        else
            fwrite(start, 1, (size_t)(json.ptr - start), stdout);
    }
}

static void add_json(struct buf *out, const struct search_hit *hit)
{
    buf_add(out, S("{\"url\":"));
    json_add_string(out, hit->url);
    json_add_member(out, "title", hit->title);
    json_add_member(out, "snippet", hit->snippet);
    if (hit->path.len)
        json_add_member(out, "path", hit->path);
    else
        buf_add(out, S(",\"path\":null"));
    buf_add(out, S("}\n"));
}

static void add_lines(struct buf *out, const struct search_hit *hit)
{
    const str lines[] = {hit->title, hit->url, hit->path, hit->snippet};
    if (out->len)
        buf_add_char(out, '\n');
    str indent = S("");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!lines[i].len)
            continue;
        buf_add(out, indent);
        log_make_harmless(out, lines[i]);
        buf_add_char(out, '\n');
        indent = S("  ");
    }
}

enum fault command_search(const struct config *config)
{
    struct arena arena = {0};
    struct buf out = {0};
    struct error error;
    search_hits hits = {0};
    bool ok =
        search_query(config->settings.output.dir, config->text, config->max_hits, &arena, &hits, &error);
    VEC_EACH (hit, &hits)
        (config->json ? add_json : add_lines)(&out, hit);
    (config->json ? print_json : print_lines)(buf_str(&out));
    if (ok && !hits.count && !config->json)
        log_info("No page has all of these words.");
    buf_release(&out);
    arena_release(&arena);
    return ok ? FAULT_NONE : report_error(&error);
}
