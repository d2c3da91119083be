/*
 * Media types and file name extensions. A mirrored file's name is a function of its URL and its suffix: a
 * small number that names the extension to add. 0 adds none, because the URL's own fits the type or the type
 * is unknown. Suffixes are stored in the state, so their table only ever grows at its end.
 */
#pragma once

#include "model/document.h"

/* "text/html" of "Text/HTML; charset=utf-8", in the case that it had. */
str media_essence(str content_type);
/* The type that the URL's extension suggests; empty if it suggests none. */
str media_type_of_url(const struct url *url);

/* The type that the name of a mirrored file suggests. */
str media_type_of_file(const struct url *url, uint8_t suffix);

uint8_t media_suffix(const struct url *url, str content_type);
/* The same, but with the extension of the file's own name, where that has this type. */
uint8_t media_download_suffix(const struct url *url, str content_type, str name);
str media_extension_of_name(str name);
/* Empty if it is unknown, or if a browser would run the scripts in such a file. */
str media_passive_type_of_extension(str extension);
/* The suffix that the link's target will most likely turn out to have. */
uint8_t media_guess_suffix(const struct link *link);
/* Without the dot; empty for 0. */
str media_suffix_extension(uint8_t suffix);
/* Whether `name` is the extension of a known type, in any case. */
bool media_is_extension(str name);

/* PDF, office files and archives, by the URL's extension. */
bool media_url_is_document(const struct url *url);
bool media_extension_is_document(str name);
/* PDF and office files, by their type. */
bool media_type_is_document(str content_type);
bool media_type_is_html(str content_type);
bool media_type_is_xml(str content_type);
/* Whether the type is missing, or says no more than "a file". */
bool media_type_is_generic(str content_type);
