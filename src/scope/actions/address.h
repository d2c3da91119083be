/* What a URL's own words say about whether requesting it does something. Pure. */
#pragma once

#include "keywords/keywords.h"
#include "url/url.h"

/* How surely it names a command, and so what its link must show for it to be requested. */
enum suspicion {
    SUSPICION_NONE,
    SUSPICION_SLIGHT,    /* requested, unless the link says the same or says nothing */
    SUSPICION_AMBIGUOUS, /* requested if the link is a record's name, or says that it reads */
    SUSPICION_LIKELY,    /* requested if the link is the title of a page about that command */
    SUSPICION_CERTAIN,
};

enum command_kind {
    COMMAND_CHANGE,
    COMMAND_LOGOUT,
    COMMAND_UNKNOWN, /* `action` or the like, with a value that is not known to read */
};

struct address {
    enum suspicion suspicion;
    enum command_kind command;
    uint64_t token;   /* a hash of the name of its anti-forgery token; 0 if it has none */
    char setting[16]; /* the start of the value that it gives a language, a theme or the like */
    bool has_target;  /* it names something to act on, by an id or a way back */
    bool has_options; /* it has a parameter besides that */
    bool has_id_in_path;
    bool ends_in_id;        /* as a record's own address does */
    bool says_read;         /* view.php, ?action=show */
    bool is_file;           /* a document or a static page, with no query */
    bool is_in_library;     /* see KEYWORD_LIBRARY */
    unsigned library_depth; /* how many segments follow the library's */
    bool is_in_repository;  /* a repository browser shows the file, and does not run it */
    bool is_variant;        /* it chooses a sort order or a setting */
    bool stores_selection;  /* it has the site remember a filter or the like: ?filter_set=1 */
};

/* An embedded file may lie in any folder, as /icons/delete/16.png does. */
struct address address_of(const struct url *url, bool is_embedded);

/* Whether a segment or a value looks like a key that a program made: 7, a digest, Xk3-f9. */
bool address_part_is_id(str part);
/* Whether the field chooses a sort order, or a setting that is nothing else. */
bool address_field_makes_variant(str name, str value);
