/* Forms and their controls, as a browser would hold them before anyone types. */
#pragma once

#include "extract/source.h"

struct form_start {
    str action; /* undecoded */
    struct form form;
};

struct found_control {
    struct control control;
    size_t form_number; /* of the form around it, from 1; 0 for none */
    str form_id;        /* of the form that it names instead */
};

/* Zeroed but for `source`, it is ready. */
struct form_reader {
    struct source *source;
    VEC(struct form_start) forms;
    VEC(struct found_control) controls;
    bool is_in_form;
    bool is_in_select; /* which is the last control */
    bool has_option;   /* that select has a value already */
    str *text_target;  /* where `text` goes when its element ends; NULL if no text is wanted */
    struct buf text;
    size_t template_depth;
    size_t disabled_depth; /* of fieldsets, counted from the outermost disabled one */
    str hider;             /* the tag name of the outermost element in the form that hides its content */
    size_t hider_depth;    /* of elements with that name */
    str title, caption;    /* undecoded; `caption` is the last text in the form since the last control */
    bool is_in_heading;
    struct buf heading;
    str kept_heading; /* `heading` in the arena, once a control has needed it */
};

static inline bool tag_is_heading(enum tag tag)
{
    return (tag >= TAG_H1 && tag <= TAG_H6) || tag == TAG_LEGEND;
}

static inline bool forms_want(const struct form_reader *reader, const struct token *token)
{
    return token->traits & TRAIT_FORM || reader->text_target || reader->is_in_form || reader->is_in_heading ||
           tag_is_heading(token->tag) || token->tag == TAG_TITLE;
}

void forms_read(struct form_reader *reader, const struct token *token);
/* For a start tag inside a form, after forms_read(): whether a click on it posts a Web Forms page back. */
void forms_read_postback(struct form_reader *reader, const struct token *tag, str attributes);
/* Sets the document's forms, once the base is final, and releases `reader`. */
void forms_finish(struct form_reader *reader);
