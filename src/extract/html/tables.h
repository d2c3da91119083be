/* The tables that tools/html_tables.py generates. */
#pragma once

#include "extract/html/names.h"
#include "extract/scan.h"

enum {
    NAME_SLOT_BITS = 11,
    NAME_KEY_SIZE = 8,
    ENTITY_NAME_LIMIT = 32,
};

struct name {
    char spelling[23]; /* padded with NULs */
    uint8_t length;
};

/* A perfect hash table, keyed by a name's length and its first NAME_KEY_SIZE bytes. */
struct name_table {
    uint64_t multiplier;
    uint8_t slots[1 << NAME_SLOT_BITS]; /* indexes into `names`; 0 is no name */
    struct name names[TAG_COUNT];
};

struct entity {
    char name[ENTITY_NAME_LIMIT + 1]; /* without its '&' */
    char text[7];
};

extern const struct name_table html_tag_names, html_attribute_names;
extern const struct entity html_entities[]; /* sorted by name */
extern const size_t html_entity_count;
extern const uint16_t html_c1_meanings[32]; /* of the numeric references 0x80 to 0x9F */
