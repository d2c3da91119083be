/* What an element says of itself, by its tag, its role and the words in its names. */
#pragma once

#include "extract/html/tokenizer.h"

enum region {
    REGION_MAIN = 1 << 0,
    REGION_ARTICLE = 1 << 1,
    REGION_NAMED_CONTENT = 1 << 2,
    REGION_FURNITURE = 1 << 3, /* a menu, a footer or a dialog */
    REGION_ASIDE = 1 << 4,
    REGION_HIDDEN = 1 << 5, /* until a script shows it */
    REGION_UNSEEN = 1 << 6, /* never text */
    REGION_COMMENTS = 1 << 7,
    /* These come from single words, and are only evidence. */
    REGION_NAVIGATION = 1 << 8,
    REGION_ACCESSORY = 1 << 9, /* what publishers put around an article */
    REGION_CONSENT = 1 << 10,
    REGION_EDITING = 1 << 11,
    REGION_STORY = 1 << 12, /* a name with words of both of these marks an article's body */
    REGION_TEXT = 1 << 13,
    REGION_POPUP = 1 << 14,
    /* By the user's selectors. */
    REGION_SELECTED = 1 << 15,
};

enum {
    REGION_LANDMARKS = REGION_MAIN | REGION_ARTICLE | REGION_NAMED_CONTENT | REGION_SELECTED
};

enum {
    CLASS_CACHE_SLOTS = 128
};

/* A page repeats a few class attributes many times. Zeroed, it is empty; it points into the page. */
struct class_cache {
    struct known_classes {
        str classes;
        unsigned regions;
        bool is_section;
    } slots[CLASS_CACHE_SLOTS];
};

/* The regions that its tag, role and visibility tell. */
unsigned regions_of(const struct token *tag);
/* Those that its id and classes tell. */
unsigned regions_named(struct class_cache *cache, const struct token *tag);
/* Whether it is marked as an error message or another alert. */
bool region_is_alert(const struct token *tag);
/* For an alert: whether it says that nothing is wrong, as "alert-info" around "no entries" does. */
bool region_is_calm(const struct token *tag);
