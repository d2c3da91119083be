/* Jump menus: a <select> that takes the browser to the chosen option's page, at once or by a Go button. */
#pragma once

#include "extract/html/scripted.h"

enum menu_kind {
    MENU_NONE,
    MENU_DIRECT,  /* location = this.value */
    MENU_PATTERN, /* location = '/year/' + this.value */
    MENU_OPAQUE,  /* some function gets the value, so only its shape can tell */
};

/* Zeroed, it is outside any menu. */
struct menu_reader {
    enum menu_kind kind;
    str prefix, suffix; /* of MENU_PATTERN */
    str form_handler;   /* the onsubmit of the form around it */
    bool is_in_form, is_doubtful, is_control;
    bool chooses_place; /* by its name */
};

/* For each <form> and its end tag. */
void menu_read_form(struct menu_reader *menu, const struct token *tag, str attributes);
/* For each <select> and its end tag. */
void menu_read_select(struct menu_reader *menu, struct script_reader *scripts, const struct token *tag,
                      str attributes);
/* True if the option is a link. */
bool menu_read_option(const struct menu_reader *menu, struct script_reader *scripts, const struct token *tag);
