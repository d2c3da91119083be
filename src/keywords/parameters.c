#include "keywords/parameters.h"

enum {
    LONGEST_NAME = 64
};

/* "form_key" and "formKey" are one name. */
static str letters_of(str name, char letters[static LONGEST_NAME])
{
    size_t count = 0;
    for (size_t i = 0; i < name.len && count < LONGEST_NAME; i++)
        if (ascii_is_alpha(name.ptr[i]))
            letters[count++] = ascii_lower(name.ptr[i]);
    return (str){letters, count};
}

static bool holds_one_of(str letters, str parts)
{
    while (parts.len)
        if (str_find(letters, str_next(&parts, ' ')) != STR_NONE)
            return true;
    return false;
}

bool parameter_names_way_back(str name)
{
    char room[LONGEST_NAME];
    str letters = letters_of(name, room);
    return str_is_one_of(letters,
                         "next continue goto from to url uri back dest target service rd relaystate") ||
           holds_one_of(letters, S("return redirect backurl callback camefrom destination referer referrer"));
}

bool parameter_guards_against_forgery(str name)
{
    char room[LONGEST_NAME];
    str letters = letters_of(name, room);
    if (str_ends(letters, S("nonce")))
        return !str_ends(letters, S("annonce"));
    return holds_one_of(letters, S("csrf xsrf forgery")) ||
           str_is_one_of(letters,
                         "sectok sesskey sesc crumb authenticator formkey formhash postkey mypostkey "
                         "logoutkey logouthash authenticitytoken requesttoken securitytoken formtoken");
}
