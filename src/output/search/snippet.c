#include "output/search/snippet.h"

#include "output/markdown.h"
#include "output/search/terms.h"

enum {
    WINDOW_TERMS = 20, /* within which matches count as being together */
    LEADING_TERMS = 6,
    SNIPPET_TERMS = 40,
    MAX_SNIPPET = 1000, /* bytes */
};

struct match {
    int phrase, column, position;
};

static bool get_match(const Fts5ExtensionApi *api, Fts5Context *row, int index, struct match *match)
{
    return api->xInst(row, index, &match->phrase, &match->column, &match->position) == SQLITE_OK;
}

/* The position in the body from which most of the query's phrases follow closely. */
static int best_position(const Fts5ExtensionApi *api, Fts5Context *row)
{
    int count = 0, best = 0, best_score = 0;
    struct match first, next;
    api->xInstCount(row, &count);
    for (int i = 0; i < count && best_score < api->xPhraseCount(row) && get_match(api, row, i, &first); i++) {
        uint64_t phrases = 0;
        for (int j = i; first.column == COLUMN_BODY && j < count && get_match(api, row, j, &next) &&
                        next.position < first.position + WINDOW_TERMS;
             j++)
            phrases |= UINT64_C(1) << (next.phrase % 64);
        if (__builtin_popcountll(phrases) > best_score) {
            best_score = __builtin_popcountll(phrases);
            best = first.position;
        }
    }
    return best;
}

struct passage {
    int first, position; /* in terms */
    size_t start, end;
};

static bool extend_passage(void *context, str term, size_t start, size_t end)
{
    (void)term, (void)end;
    struct passage *passage = context;
    if (passage->position == passage->first && passage->first)
        passage->start = start;
    if (passage->position++ < passage->first + SNIPPET_TERMS)
        return true;
    passage->end = start;
    return false;
}

void snippet_function(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result, int count,
                      sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const char *text = NULL;
    int length = 0, code = api->xColumnText(row, COLUMN_BODY, &text, &length);
    if (code != SQLITE_OK) {
        sqlite3_result_error_code(result, code);
        return;
    }
    str body = {text, (size_t)length};
    int position = best_position(api, row);
    struct passage passage = {.first = MAX(position - LEADING_TERMS, 0), .end = body.len};
    terms_split(body, extend_passage, &passage);
    passage.end = MIN(passage.end, passage.start + MAX_SNIPPET);
    struct buf snippet = {0};
    buf_add(&snippet, passage.start ? S("…") : S(""));
    markdown_add_plain(&snippet, str_skip(str_head(body, passage.end), passage.start));
    buf_add(&snippet, passage.end < body.len ? S("…") : S(""));
    sqlite3_result_text(result, buf_cstr(&snippet), (int)snippet.len, SQLITE_TRANSIENT);
    buf_release(&snippet);
}
