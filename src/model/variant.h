/*
 * Variants are addresses that may be one page: they differ in parameters or letter case, or name one
 * canonical URL. See docs/internals/aliases.md. Pure.
 */
#pragma once

#include "model/entry.h"

enum {
    MAX_FIELDS = 24 /* an address with more is no variant of any */
};

/* How likely a parameter is to leave the answer as it is. */
enum suspicion {
    SUSPICION_NONE, /* it names a command, or a page of a list */
    SUSPICION_SLIGHT,
    SUSPICION_BY_VALUE, /* a time, a random value or an address */
    SUSPICION_BY_NAME,  /* a session's id, a signature, tracking or a return address */
};

/* A parameter of the query or of the path, still encoded. A bare number, as in "?1700000000", has no name. */
struct field {
    str name, value;
};

struct fields {
    struct field items[MAX_FIELDS];
    size_t count;
};

/* A parameter in which two addresses differ. */
struct difference {
    struct field field;
    enum suspicion suspicion;
    bool is_in_both;
};

struct differences {
    struct difference items[2 * MAX_FIELDS];
    size_t count;
};

enum kinship {
    KINSHIP_NONE,
    KINSHIP_DISTANT, /* one page if their bytes are equal */
    KINSHIP_CLOSE,   /* one page if their text is */
};

/* The address up to its first parameter. */
str url_before_fields(const struct url *url);
/* False if there are too many. */
bool url_fields(const struct url *url, struct fields *fields);
enum suspicion field_suspicion(struct field field);
/* Whether another value means another page, however alike their answers are. */
bool field_may_be_id(struct field field);
/* The order of parameters does not count. False if either has too many. */
bool url_differences(const struct url *a, const struct url *b, struct differences *differences);

/* Whether it is a signature, or a value that is issued with one. */
bool field_belongs_to_signature(struct field field);
/* A hash of a signed address without those fields. 0 if it is not signed, or if the rest names no file. */
uint64_t url_signed_subject(const struct url *url);

/* A hash of a page's text and of where its links lead, without what variants echo. 0 without a fingerprint.
 */
uint64_t document_gist(const struct document *document);

/* Whether they are linked by different names, as two records are. */
bool entries_are_named_apart(const struct entry *a, const struct entry *b);
enum kinship entries_kinship(const struct entry *a, const struct entry *b);
bool versions_agree(const struct stored_version *a, const struct stored_version *b, enum kinship kinship);
