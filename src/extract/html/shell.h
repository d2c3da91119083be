/* Tells the pages whose content a script makes. */
#pragma once

#include "extract/html/tokenizer.h"

/*
 * For a shell: it has a script and no text or link, and does not merely redirect. A picture is content too,
 * unless it is a splash or the page has a place for an application. A page that first says "Loading" may also
 * have the labels of its menus and toolbars. Zeroed, it is ready.
 */
struct shell_reader {
    bool has_program, has_content, has_form, is_in_noscript;
    bool has_picture, has_mount_point;
    bool starts_waiting;      /* its first text is a placeholder */
    bool follows_named_block; /* the last token began a block with an id */
    size_t labels;            /* short texts, buttons and menus */
};

/* `is_script` says that the token starts a script that a browser would run. */
void shell_read(struct shell_reader *reader, const struct token *token, bool is_script);
bool shell_is_found(const struct shell_reader *reader);

/* All it has is a form that only a script can send. It is no shell, because a login sends those itself. */
static inline bool shell_is_relay(const struct shell_reader *reader)
{
    return reader->has_form && !reader->has_content && !reader->labels && !reader->has_picture;
}

/* How much of a page is a template that a script fills in where it stands, as AngularJS, Vue and Alpine do.
 */
enum template_extent {
    TEMPLATE_NONE,
    TEMPLATE_PART,
    TEMPLATE_WHOLE, /* so it is a shell, for all its text and links */
};

enum template_extent template_extent_of(str html, bool is_xhtml);

enum {
    MAX_SLOTS = 16,
    MAX_LOADERS = 4,
};

/* For a page that is served with its frame, and an empty place that a script fills. Zeroed, it is ready. */
struct slot_reader {
    str open_id; /* of the element that the last token began, if that can hold a page's body */
    enum tag open_tag;
    bool is_open, has_scripts, has_plain_slot;
    bool has_mount_point;     /* such an element is empty, and has an id as frameworks give it */
    str ids[MAX_SLOTS];       /* of such elements that are empty */
    str loaders[MAX_LOADERS]; /* inline scripts that ask for something unbidden */
    size_t id_count, loader_count;
};

void slots_read(struct slot_reader *reader, const struct token *token, bool is_script);
/* `html` is the page that was read. */
bool slots_are_loaded(const struct slot_reader *reader, str html, bool is_xhtml);

static inline bool slots_want(const struct slot_reader *reader, const struct token *token)
{
    return reader->is_open || token->attributes & HAS(ID) || token->tag == TAG_SCRIPT ||
           token->tag == TAG_MAIN;
}
