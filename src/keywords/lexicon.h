/* What the words in URLs mean, on sites of any make. */
#pragma once

#include "base/map.h"

enum sense {
    /* Verbs that change something, from the plainest to those that are as often nouns. */
    SENSE_COMMAND = 1 << 0, /* delete */
    SENSE_VERB = 1 << 1,    /* close: a command when it has an object */
    SENSE_HOMONYM = 1 << 2, /* archive: a command only right beside an id */
    SENSE_SWITCH = 1 << 3,  /* a verb that is a command as a parameter's name too */
    SENSE_ERASING = 1 << 4, /* a command that is one as a link's whole text too */

    SENSE_OBJECT = 1 << 5,   /* what commands work on: comment, cart */
    SENSE_READING = 1 << 6,  /* view, list */
    SENSE_LIBRARY = 1 << 7,  /* a folder whose entries are named after their subject: wiki, docs, tag */
    SENSE_SOURCE = 1 << 8,   /* before a revision in a repository browser: blob */
    SENSE_REVISION = 1 << 9, /* main */
    SENSE_SCRIPT = 1 << 10,  /* a program's extension */

    /* Names of parameters. */
    SENSE_DISPATCH = 1 << 11, /* its value says what to do */
    SENSE_ROUTE = 1 << 12,    /* its value may be a path */
    SENSE_VIEW = 1 << 13,     /* its value says how to show a page */
    SENSE_PAGING = 1 << 14,
    SENSE_DATE = 1 << 15,
    SENSE_SESSION = 1 << 16,
    SENSE_SORTING = 1 << 17,
    SENSE_CURSOR = 1 << 18, /* before "token", it makes that a place in a list */
};

/* Fills an empty map, which map_release() ends. */
void lexicon_init(struct map *lexicon);
/* The `enum sense` bits of a decoded word in any case. */
unsigned lexicon_senses(const struct map *lexicon, str word);
