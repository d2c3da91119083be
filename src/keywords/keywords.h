/*
 * What words mean in the addresses and links of sites of any make. keywords.def is the table. Words match
 * whatever their case, accents, spaces and punctuation. Pure: any thread may call it.
 */
#pragma once

#include "base/str.h"

typedef uint64_t keyword_flags;
#define KEYWORD_FLAG(bit) (UINT64_C(1) << (bit))

/* Verbs that change something. One that is both a VERB and a HOMONYM lies between the two. */
#define KEYWORD_COMMAND KEYWORD_FLAG(0)  /* delete: seldom anything else */
#define KEYWORD_VERB KEYWORD_FLAG(1)     /* close: a command when it has a target */
#define KEYWORD_HOMONYM KEYWORD_FLAG(2)  /* archive: as often a noun */
#define KEYWORD_ERASING KEYWORD_FLAG(3)  /* with one of those: it destroys data */
#define KEYWORD_EDITING KEYWORD_FLAG(43) /* or: it opens a record's form */
#define KEYWORD_FORM \
    KEYWORD_FLAG(4) /* add, password: it needs input, so without a target it only opens a form */
#define KEYWORD_LOGIN KEYWORD_FLAG(5)
#define KEYWORD_LOGOUT KEYWORD_FLAG(6)
#define KEYWORD_LEAVING KEYWORD_FLAG(37) /* exit: on its own it may log out */

/* The words around verbs. */
#define KEYWORD_READING KEYWORD_FLAG(7)  /* view, history */
#define KEYWORD_OBJECT KEYWORD_FLAG(8)   /* comment, cart */
#define KEYWORD_FILLER KEYWORD_FLAG(9)   /* to, as, up */
#define KEYWORD_POINTER KEYWORD_FLAG(10) /* this, my, all */
#define KEYWORD_AFFIX KEYWORD_FLAG(11)   /* may stand beside a login or logout phrase: UserLogout */
#define KEYWORD_CHOICE KEYWORD_FLAG(12)  /* a value of a setting: Deutsch, dark */
#define KEYWORD_ICON KEYWORD_FLAG(13)    /* the name of a picture that stands for a command: pencil */

/* Labels that are known to read. */
#define KEYWORD_ONWARD KEYWORD_FLAG(38) /* next, more */
#define KEYWORD_PART KEYWORD_FLAG(39)   /* a part of a record: comments, attachments */

/* Parts of a path. */
#define KEYWORD_LIBRARY \
    KEYWORD_FLAG(14) /* a folder whose entries are named after their subject: wiki, tag \
                      */
#define KEYWORD_REFERENCE KEYWORD_FLAG(15) /* a library that readers cannot edit: manual, functions */
#define KEYWORD_ADMIN KEYWORD_FLAG(16)     /* what follows is no library: /admin/commands/restart */
#define KEYWORD_SOURCE KEYWORD_FLAG(17)    /* before a revision in a repository browser: blob */
#define KEYWORD_REVISION KEYWORD_FLAG(18)  /* main */
#define KEYWORD_SCRIPT KEYWORD_FLAG(19)    /* a program's extension */
#define KEYWORD_MARKUP KEYWORD_FLAG(20)    /* an extension that a file or a program's route may have */

/* Names of parameters. */
#define KEYWORD_DISPATCH KEYWORD_FLAG(21) /* its value is a command: action */
#define KEYWORD_MODE KEYWORD_FLAG(22)     /* its value may be a command */
#define KEYWORD_ROUTE KEYWORD_FLAG(23)    /* its value may be a path */
#define KEYWORD_SUBJECT KEYWORD_FLAG(24)  /* its value is a user's text: title, q */
#define KEYWORD_VIEW KEYWORD_FLAG(25)     /* its value says how to show a page */
#define KEYWORD_SETTING KEYWORD_FLAG(26)  /* sites remember its value: lang */
#define KEYWORD_SORTING KEYWORD_FLAG(27)
#define KEYWORD_FILTER KEYWORD_FLAG(28)
#define KEYWORD_PAGING KEYWORD_FLAG(29)
#define KEYWORD_DATE KEYWORD_FLAG(30)
#define KEYWORD_SESSION KEYWORD_FLAG(31)
#define KEYWORD_CURSOR KEYWORD_FLAG(32)        /* before "token", it makes that a pagination cursor */
#define KEYWORD_WAY_BACK KEYWORD_FLAG(33)      /* next */
#define KEYWORD_WAY_BACK_STEM KEYWORD_FLAG(34) /* a stem counts anywhere in a name */
#define KEYWORD_TOKEN KEYWORD_FLAG(35)         /* it guards against forged requests */
#define KEYWORD_TOKEN_STEM KEYWORD_FLAG(36)
#define KEYWORD_STORING KEYWORD_FLAG(40)   /* set, save: beside the next, it has the site remember a choice */
#define KEYWORD_SELECTION KEYWORD_FLAG(41) /* filter, columns */
#define KEYWORD_SCRIPTING KEYWORD_FLAG(42) /* javascript, nojs */

/* Phrases in a page's text. */
#define KEYWORD_FAULT KEYWORD_FLAG(63) /* database error: a server says that it cannot show the page now */

#define KEYWORD_ANY_VERB (KEYWORD_COMMAND | KEYWORD_VERB | KEYWORD_HOMONYM)

/* Of all of the UTF-8 `text`; 0 if it is no keyword. */
keyword_flags keyword_flags_of(str text);
/* Of the keywords that stand anywhere in `text`, inside words too. */
keyword_flags keyword_flags_within(str text);
/* Of the symbols in `text`, such as a wastebasket. */
keyword_flags keyword_flags_of_symbols(str text);

/* Walks the keywords that a text starts with, shortest first. Set `rest` to the text, and zero `node`. */
struct keyword_walk {
    str rest; /* what follows the last keyword */
    uint32_t node;
};

/* The flags of the next one; 0 after the last. */
keyword_flags keyword_next(struct keyword_walk *walk);

/* Whether `text` has a letter or digit, of any script. */
bool text_has_letters(str text);
