#include "extract/script/values.h"

#include "extract/script/effects.h"
#include "keywords/keywords.h"
#include "keywords/words.h"
#include "model/media.h"

bool text_has_digit(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (ascii_is_digit(text.ptr[i]))
            return true;
    return false;
}

static keyword_flags flags_of_words(str name)
{
    keyword_flags flags = 0;
    for (str word; (word = word_next(&name)).len;)
        flags |= keyword_flags_of(word);
    return flags;
}

bool name_is_setting(str name)
{
    return flags_of_words(name) & KEYWORD_SETTING;
}

bool name_is_place(str name)
{
    return flags_of_words(name) & (KEYWORD_READING | KEYWORD_PAGING | KEYWORD_DATE | KEYWORD_LIBRARY) ||
           name_leads_to_page(name);
}

/* "/ticket/7/owner/3", but neither "/ticket/7", "/2024/05/" nor "/list/7/page/2". */
static bool path_goes_past_record(str path)
{
    for (bool follows_id = false; path.len;) {
        str segment = str_next(&path, '/');
        if (follows_id && segment.len && !word_is_number(segment) && !name_is_place(segment))
            return true;
        follows_id = word_is_number(segment) && !word_is_year(segment);
    }
    return false;
}

bool address_names_file(str address)
{
    str extension = media_extension_of_name(address);
    return str_find_char(address, '?') == STR_NONE &&
           (media_extension_is_document(extension) || str_is_one_of(extension, "html htm"));
}

bool address_is_static_file(str address)
{
    return str_find_char(address, '?') == STR_NONE && media_is_extension(media_extension_of_name(address));
}

bool address_passes_value(str address)
{
    str rest = str_next(&address, '#'), path = str_next(&rest, '?'), name, value;
    if (!rest.len)
        return path_goes_past_record(path) && !address_names_file(path);
    unsigned others = 0;
    while (url_query_next(&rest, &name, &value))
        if (!name_is_place(name) && (++others > 1 || !word_is_number(value)))
            return true;
    return false;
}
