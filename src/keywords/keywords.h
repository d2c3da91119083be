/*
 * What words mean in the addresses and links of sites of any make. keywords.def is the table. Words match
 * whatever their case, accents, spaces and punctuation. Pure: any thread may call it.
 */
#pragma once

#include "base/str.h"

typedef uint64_t sense_set;
#define SENSE(bit) (UINT64_C(1) << (bit))

/* Verbs that change something. One that is both a VERB and a HOMONYM lies between the two. */
#define SENSE_COMMAND SENSE(0) /* delete: seldom anything else */
#define SENSE_VERB SENSE(1)    /* close: a command when it has a target */
#define SENSE_HOMONYM SENSE(2) /* archive: as often a noun */
#define SENSE_ERASING SENSE(3) /* with one of those: it destroys data */
#define SENSE_FORM SENSE(4)    /* add, password: it needs input, so without a target it only opens a form */
#define SENSE_LOGIN SENSE(5)
#define SENSE_LOGOUT SENSE(6)
#define SENSE_LEAVING SENSE(37) /* exit: on its own it may log out */

/* The words around verbs. */
#define SENSE_READING SENSE(7)  /* view, history */
#define SENSE_OBJECT SENSE(8)   /* comment, cart */
#define SENSE_FILLER SENSE(9)   /* to, as, up */
#define SENSE_POINTER SENSE(10) /* this, my, all */
#define SENSE_AFFIX SENSE(11)   /* may stand beside a login or logout phrase: UserLogout */
#define SENSE_CHOICE SENSE(12)  /* a value of a setting: Deutsch, dark */
#define SENSE_ICON SENSE(13)    /* the name of a picture that stands for a command: pencil */

/* Parts of a path. */
#define SENSE_LIBRARY SENSE(14)   /* a folder whose entries are named after their subject: wiki, tag */
#define SENSE_REFERENCE SENSE(15) /* a library that readers cannot edit: manual, functions */
#define SENSE_ADMIN SENSE(16)     /* what follows is no library: /admin/commands/restart */
#define SENSE_SOURCE SENSE(17)    /* before a revision in a repository browser: blob */
#define SENSE_REVISION SENSE(18)  /* main */
#define SENSE_SCRIPT SENSE(19)    /* a program's extension */
#define SENSE_MARKUP SENSE(20)    /* an extension that a file or a program's route may have */

/* Names of parameters. */
#define SENSE_DISPATCH SENSE(21) /* its value is a command: action */
#define SENSE_MODE SENSE(22)     /* its value may be a command */
#define SENSE_ROUTE SENSE(23)    /* its value may be a path */
#define SENSE_SUBJECT SENSE(24)  /* its value is a user's text: title, q */
#define SENSE_VIEW SENSE(25)     /* its value says how to show a page */
#define SENSE_SETTING SENSE(26)  /* sites remember its value: lang */
#define SENSE_SORTING SENSE(27)
#define SENSE_FILTER SENSE(28)
#define SENSE_PAGING SENSE(29)
#define SENSE_DATE SENSE(30)
#define SENSE_SESSION SENSE(31)
#define SENSE_CURSOR SENSE(32)        /* before "token", it makes that a place in a list */
#define SENSE_WAY_BACK SENSE(33)      /* next */
#define SENSE_WAY_BACK_STEM SENSE(34) /* a stem counts anywhere in a name */
#define SENSE_TOKEN SENSE(35)         /* it guards against forged requests */
#define SENSE_TOKEN_STEM SENSE(36)

#define SENSE_ANY_VERB (SENSE_COMMAND | SENSE_VERB | SENSE_HOMONYM)

/* Of all of the UTF-8 `text`; 0 if it is no keyword. */
sense_set keyword_senses(str text);
/* Of the keywords that stand anywhere in `text`, inside words too. */
sense_set keyword_senses_within(str text);
/* Of the symbols in `text`, such as a wastebasket. */
sense_set keyword_symbol_senses(str text);

/* Walks the keywords that a text starts with, shortest first. Set `rest` to the text, and zero `node`. */
struct keyword_walk {
    str rest; /* what follows the last keyword */
    uint32_t node;
};

/* The senses of the next one; 0 after the last. */
sense_set keyword_next(struct keyword_walk *walk);

/* Whether `text` has a letter or digit, of any script. */
bool text_has_letters(str text);
