#include "support/documents.h"

#include "base/utf8.h"
#include "model/link_list.h"
#include "model/media.h"
#include "output/rewrite.h"

static void require_sound_links(struct arena *arena, const struct document *document, str body)
{
    size_t previous_end = 0;
    VEC_EACH (link, &document->links) {
        if (link->url.href.len)
            require_normal_url(arena, &link->url);
        REQUIRE(!link->fragment.len || link->fragment.ptr[0] == '#');
        REQUIRE(utf8_is_valid(link->label));
        if (link->syntax == SYNTAX_NONE)
            continue;
        REQUIRE(link->offset >= previous_end);
        previous_end = (size_t)link->offset + link->length;
        REQUIRE(link->length && previous_end <= body.len);
    }
}

static void require_sound_edits(const struct document *document, str body)
{
    size_t previous_end = 0;
    VEC_EACH (span, &document->base_attributes) {
        REQUIRE(span->offset >= previous_end);
        previous_end = (size_t)span->offset + span->length;
    }
    REQUIRE(previous_end <= body.len && document->charset_offset <= body.len);
}

static void require_valid_text(const struct document *document)
{
    const struct page_text *text = &document->text;
    REQUIRE(utf8_is_valid(text->title) && utf8_is_valid(text->description) && utf8_is_valid(text->keywords));
    REQUIRE(fuzz_is_one_line(text->title));
    REQUIRE(utf8_is_valid(text->markdown) && utf8_is_valid(text->comments));
    REQUIRE(utf8_is_valid(text->plain));
    VEC_EACH (alert, &document->alerts)
        REQUIRE(utf8_is_valid(*alert));
}

struct document extract_checked(struct arena *arena, const struct extract_input *input)
{
    struct document document;
    extract(arena, input, &document);
    require_sound_links(arena, &document, input->body);
    require_sound_edits(&document, input->body);
    require_valid_text(&document);
    return document;
}

/* Every other link leads to a file, and the rest to a notice or the live site. */
static const struct link_target *targets_for(struct arena *arena, const struct document *document)
{
    struct link_target *targets = arena_zeroed(arena, document->links.count, sizeof *targets);
    for (size_t i = 0; i < document->links.count; i++) {
        const struct link *link = &document->links.items[i];
        if (link->url.href.len)
            targets[i] = (struct link_target){&link->url, i % 2, media_guess_suffix(link),
                                              (uint8_t)(i % NOTICE_COUNT)};
    }
    return targets;
}

static str rewritten(struct arena *arena, const struct extract_input *input, const struct document *document,
                     const struct link_target *targets)
{
    struct naming naming = {.layout = LAYOUT_HOST};
    struct link_base base;
    struct buf name = {0}, copy = {0};
    link_base_init(&base, &naming, input->url, 0, &name);
    struct rewriting rewriting = {
        .content = input->body,
        .document = document,
        .targets = targets,
        .base = &base,
        .drops_base = true,
        .declares_charset = document->lacks_charset,
    };
    rewrite(&rewriting, &copy);
    buf_release(&name);
    return fuzz_keep(arena, &copy);
}

/* A refresh cannot hold an apostrophe as it is. */
static str as_written(struct arena *arena, const struct link *link, str text)
{
    if (link->syntax != SYNTAX_SRCDOC_REFRESH &&
        !(link->syntax == SYNTAX_ATTRIBUTE && link->flags & LINK_OPENS_PAGE))
        return text;
    struct buf written = {0};
    for (size_t i = 0; i < text.len; i++)
        buf_add(&written, text.ptr[i] == '\'' ? S("%27") : (str){text.ptr + i, 1});
    return fuzz_keep(arena, &written);
}

/* Such a link may decide the page's charset or escapes, and nothing can both rewrite it and keep that. */
static bool has_markup_in_link(const struct document *document, str body)
{
    VEC_EACH (link, &document->links) {
        str text = {body.ptr + link->offset, link->length};
        if (str_find_nocase(text, S("<meta")) != STR_NONE || str_find(text, S("<![CDATA[")) != STR_NONE)
            return true;
    }
    return false;
}

void require_faithful_rewriting(struct arena *arena, struct extract_input input)
{
    struct buf transcoded = {0};
    if (extract_transcode(&input, &transcoded))
        input.body = fuzz_keep(arena, &transcoded);
    input.wants = 0;
    struct document original = extract_checked(arena, &input), copy;
    if (has_markup_in_link(&original, input.body))
        return;
    bool had_base = original.base_attributes.count && str_find_nocase(input.body, S("<base")) != STR_NONE;
    const struct link_target *targets = targets_for(arena, &original);
    input.body = rewritten(arena, &input, &original, targets);
    extract(arena, &input, &copy);

    REQUIRE(copy.links.count == original.links.count);
    for (size_t i = 0; i < copy.links.count; i++) {
        const struct link *before = &original.links.items[i], *after = &copy.links.items[i];
        REQUIRE((after->syntax == SYNTAX_NONE) == (before->syntax == SYNTAX_NONE));
        /* One that is not rewritten only holds its place, if it rests on a base or on its form's action. */
        if (after->syntax == SYNTAX_NONE &&
            (had_base || (after->offset && input.body.ptr[after->offset - 1] == '<')))
            continue;
        /* Whether written markup is followed depends on its address, and a copy's roles are not used. */
        bool may_turn =
            after->syntax == SYNTAX_WRITTEN && (before->role == ROLE_MENTION || after->role == ROLE_MENTION);
        REQUIRE(after->role == before->role || may_turn);
        if (targets[i].url && !targets[i].is_local && !targets[i].notice)
            REQUIRE(str_eq(after->url.href, as_written(arena, before, before->url.href)) &&
                    str_eq(after->fragment, as_written(arena, before, before->fragment)));
    }
}
