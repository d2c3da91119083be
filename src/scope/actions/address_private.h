/* Shared by the readers of a URL's path and of its query. */
#pragma once

#include "keywords/phrase.h"
#include "scope/actions/address.h"

/* Raises the address's suspicion, and never lowers it. */
void address_suspect(struct address *address, enum suspicion suspicion, enum command_kind command);
bool address_part_is_random(str part);
void address_note_token(struct address *address, str name);
void address_note_setting(struct address *address, str value);

/* What the rest of the URL says to the reader of its path. */
struct path_context {
    bool has_query, has_target_in_query;
    bool is_document;
    bool has_reading_command;
};

/* `path` is decoded. It may be a route in a parameter. */
void address_read_path(struct address *address, str path, struct path_context context);
/* Reads a name that stands where a command is expected. One that `must_read` is suspect for being unknown. */
void address_read_command(struct address *address, struct phrase command, bool must_read);
