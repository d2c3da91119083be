/* What `extract` finds in a body, for those who judge, follow and store it. Plain data, in an arena. */
#pragma once

#include "base/vec.h"
#include "model/page_tree.h"
#include "url/url.h"

enum {
    EXTRACT_SIZE_LIMIT = 64 << 20 /* a larger body is stored, but not parsed */
};

/* How a URL was found. The state stores the numbers; fewer rules apply to a lower one. */
enum role {
    ROLE_START,
    ROLE_SITEMAP, /* a sitemap itself; the URLs that it lists are pages */
    ROLE_ASSET,   /* a style sheet, script, font or media file */
    ROLE_IMAGE,
    ROLE_FRAME,
    ROLE_PAGE,
    ROLE_ACTION,  /* a link that says it logs out or changes something; never from `extract` */
    ROLE_MENTION, /* a form's action, a canonical link and the like: rewritten, never followed */
};

static inline bool role_is_embedded(enum role role)
{
    return role == ROLE_ASSET || role == ROLE_IMAGE;
}

/* How a link is written in its document, and so how its replacement must be escaped. */
enum link_syntax {
    SYNTAX_NONE,           /* it cannot be rewritten: a listing, a menu, a sitemap */
    SYNTAX_ATTRIBUTE,      /* an HTML attribute's value, quoted or not, or a part of one (srcset, refresh) */
    SYNTAX_CSS,            /* inside url() or a string, in a style sheet or a <style> element */
    SYNTAX_CSS_ATTRIBUTE,  /* the same inside a style attribute */
    SYNTAX_SCRIPT,         /* inside a string of a script, wherever that stands */
    SYNTAX_MODULE,         /* the same, but a relative address must start with a dot */
    SYNTAX_WRITTEN,        /* an attribute's value, in markup that is a script's string */
    SYNTAX_SRCDOC,         /* an attribute's value, in a page that is itself one */
    SYNTAX_SRCDOC_REFRESH, /* the same, of a refresh */
    SYNTAX_SRCDOC_CSS,     /* in a style of such a page */
    SYNTAX_PLAIN,          /* in a playlist */
    SYNTAX_HEADER,         /* not in the body at all: a copy gets an element at its offset */
};

enum link_flag {
    LINK_SCRIPTED_METHOD = 1 << 0, /* data-method="post", data-confirm and the like: a click changes data */
    LINK_STYLE_SHEET = 1 << 1, /* these two tell the type that a URL without an extension is likely to have */
    LINK_SCRIPT = 1 << 2,
    LINK_OPENS_PAGE = 1 << 3,   /* a refresh or a script's redirect: a browser goes there by itself */
    LINK_IS_ANCHOR = 1 << 4,    /* with EXTRACT_LABELS: a person clicks it, and its label was read */
    LINK_HAS_TEXT = 1 << 5,     /* its label is its text, and no caption */
    LINK_VOUCHED = 1 << 6,      /* known to read, whatever doubt its address raises; never from `extract` */
    LINK_SUBMITS_FORM = 1 << 7, /* a form's action, or a button's own */
    LINK_SAME_ORIGIN = 1 << 8,  /* a script loads it into the page; on another origin it is a ROLE_MENTION */
    LINK_CANONICAL = 1 << 9,
    LINK_NEEDS_ORIGIN = 1 << 10, /* a sprite or a mask, which no browser loads from disk */
    LINK_UNPROVEN = 1 << 11, /* nothing shows what a script does with it; a LINK_SCRIPTED_METHOD is a doubt */
    LINK_IS_CONTROL = 1 << 12, /* a click has a script request it, so it acts unless it is known to read */
    LINK_DOWNLOADS = 1 << 13,  /* it has a download attribute */
    LINK_IN_NOSCRIPT = 1 << 14,
    LINK_OTHER_FORMAT = 1 << 15, /* rel=alternate with a type that is not HTML: a feed, an API's answer */
};

enum cue_kind {
    CUE_CAPTION, /* a title, an aria-label or an image's alt; its own, or of what it holds or is wrapped in */
    CUE_ICON,    /* classes, or a picture's file name */
};

/* Something that an anchor says besides its label. */
struct cue {
    str text;
    enum cue_kind kind;
    const struct cue *next;
};

/*
 * A reference that has, or could have, a fetchable URL. Empty ones and other schemes are left out, and so are
 * bare fragments, unless a <base> makes them lead to another page. Extracting from a rewritten page gives the
 * same links in the same order, which fixing links relies on.
 */
struct link {
    struct url url; /* empty if the reference is invalid */
    str fragment;   /* with its '#', percent-encoded */
    str label;      /* with EXTRACT_LABELS: the start of an anchor's text, or else of its first caption */
    const struct cue *cues; /* with EXTRACT_LABELS */
    uint32_t offset,
        length;     /* of the whole reference in the body, its fragment included and its quotes not */
    uint8_t role;   /* enum role */
    uint8_t syntax; /* enum link_syntax */
    uint16_t flags; /* enum link_flag */
};

enum control_kind {
    CONTROL_TEXT, /* also email, tel, number and the like: see `type` */
    CONTROL_PASSWORD,
    CONTROL_HIDDEN,
    CONTROL_CHECKBOX,
    CONTROL_RADIO,
    CONTROL_SELECT, /* `value` is that of the option which a browser would send */
    CONTROL_TEXTAREA,
    CONTROL_SUBMIT,
    CONTROL_IMAGE,
    CONTROL_OTHER, /* never sent: button, reset, file */
};

/* All text is UTF-8, with character references decoded. */
struct control {
    enum control_kind kind;
    str type, name, value, id, autocomplete;
    str label;        /* a button's text; otherwise the placeholder or aria-label */
    str caption;      /* the short text just before a field, or just after a checkbox */
    str heading;      /* the last heading or legend before it; controls under the same one share its `ptr` */
    str form_action;  /* a submit button's own, unresolved */
    str form_method;  /* likewise */
    str event_target; /* what a Web Forms button's or link's script posts the form with */
    bool checked, disabled, readonly;
    bool invisible;      /* by its own `hidden` or `style` attribute */
    bool is_tucked_away; /* by an element around it in the form, which a script may yet show */
    bool takes_one_character;
};

struct form {
    str id, name;
    str page_title;
    struct url action;   /* resolved; the page's own URL if it names none; empty if it is not fetchable */
    const char *charset; /* by `accept-charset`, or NULL */
    bool is_post, is_multipart;
    VEC(struct control) controls; /* in document order, with those that name the form from outside it */
};

/* A range of the body. */
struct span {
    uint32_t offset, length;
};

/* What a password field holds, or a hidden one that may hold a token. */
struct unseen_value {
    str text; /* in the body */
    bool is_secret;
};

enum document_kind {
    DOCUMENT_OTHER,
    DOCUMENT_HTML,
    DOCUMENT_CSS,
    DOCUMENT_TEXT,
    DOCUMENT_LISTING, /* of an FTP folder, or a gopher menu */
    DOCUMENT_SITEMAP,
    DOCUMENT_SCRIPT,
    DOCUMENT_PLAYLIST,
    DOCUMENT_SVG,
    DOCUMENT_CONVERTED, /* a PDF, an office file or the like; only from `documents` */
};

/* The visible text as hashes, by which traps and logged-out answers are told from real pages. */
struct text_fingerprint {
    uint64_t verbatim;        /* of the text as it is written, without the space around tags */
    uint64_t whole;           /* of all the words in order, without the runs of digits */
    uint64_t undated;         /* of the blocks, without their dates and without a month's grid of days */
    VEC(uint64_t) blocks;     /* of each paragraph, cell, item or heading, digits included */
    VEC(uint32_t) block_ends; /* for each block, how many words there are up to its end */
    VEC(uint64_t) words;      /* of each word, in lower case and without digits; numbers are not words */
};

/* A page for readers and indexes. Valid UTF-8. */
struct page_text {
    str title, description, keywords;
    str language, author;
    int64_t modified_at; /* 0 if it names no date */
    /* For HTML, these three are judged by the page alone. What is published is cut from `tree` anew. */
    str markdown, comments; /* GitHub-flavoured */
    str plain;
    struct page_tree tree;
};

/* The user's choice of content. Either may be NULL. */
struct content_selectors {
    const struct selector *content, *drop;
};

struct document {
    enum document_kind kind;
    const char *charset;     /* the name that the Encoding Standard gives it */
    VEC(struct link) links;  /* by offset */
    bool has_too_many_links; /* so the last ones are missing */
    bool has_too_much_text;  /* so its end is missing from `text` */
    bool is_damaged;         /* a sitemap whose XML or gzip is faulty; it has the links before the fault */
    bool has_scripted_pager; /* its list goes on, in pages that only a script or a POST reaches */
    bool pager_posts;        /* so rendering would not reach them either */
    bool has_next_header;    /* a Link header names its next page */
    bool nofollow, noindex;  /* by a robots meta element */
    bool is_shell;           /* it has a script and no text or link, and does not merely redirect */
    bool loads_body;         /* a script fills an empty place in it */
    bool looks_empty;        /* it has scripts, and next to no text without them */

    /* What rewriting changes besides links. */
    /* Whole attributes to cut, by offset: <base>'s href, and those that block files from disk. */
    VEC(struct span) base_attributes;
    bool needs_inlining;     /* it has a LINK_NEEDS_ORIGIN */
    bool lacks_charset;      /* only the header names the charset, so a copy on disk needs a declaration */
    uint32_t charset_offset; /* where that goes: after the doctype, and inside <head> if it is there */
    uint64_t refresh_delay;  /* of a Refresh header, in seconds */

    VEC(struct unseen_value) unseen_values; /* in order */

    VEC(struct form) forms;  /* with EXTRACT_FORMS */
    bool has_loose_password; /* with EXTRACT_FORMS: a password field outside any form, so a script sends it */
    VEC(str) commands; /* with EXTRACT_FORMS: the labels of buttons and anchors that only a script answers */
    VEC(str) alerts;   /* with EXTRACT_TEXT and _FORMS: the text of errors and alerts */
    str error_alert;   /* the longest of those that are not marked as mere information */
    struct text_fingerprint fingerprint; /* with EXTRACT_FINGERPRINT */
    struct page_text text;               /* with EXTRACT_TEXT */
    uint64_t shape;                      /* from extract_shape(), if it has links and no text; otherwise 0 */
};

static inline bool document_has_anchors(const struct document *document)
{
    return document->kind == DOCUMENT_HTML || document->kind == DOCUMENT_SVG;
}

static inline bool document_is_rewritable(const struct document *document)
{
    return document_has_anchors(document) || document->kind == DOCUMENT_CSS ||
           document->kind == DOCUMENT_SCRIPT || document->kind == DOCUMENT_PLAYLIST;
}
