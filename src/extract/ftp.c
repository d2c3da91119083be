/* The lines of an FTP listing: MLSD's facts, or what `ls -l` or `dir` would print. */
#include "extract/listing.h"

enum {
    MAX_UNIX_COLUMNS = 8 /* before the date */
};

struct ftp_file {
    str name;
    bool is_folder;
};

static bool is_number(str word)
{
    return str_to_u64(word, &(uint64_t){0});
}

static bool is_time(str word)
{
    return word.len >= 4 && ascii_is_digit(word.ptr[0]) && str_find_char(str_head(word, 3), ':') != STR_NONE;
}

/* As 01-31-24 or 2024-01-31. */
static bool is_numeric_date(str word)
{
    size_t separators = 0;
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] == '-' || word.ptr[i] == '/' || word.ptr[i] == '.')
            separators++;
        else if (!ascii_is_digit(word.ptr[i]))
            return false;
    }
    return separators == 2 && ascii_is_digit(word.ptr[0]);
}

/* RFC 3659, 7.2: "type=file;size=3; name" */
static bool read_facts(str line, struct ftp_file *file)
{
    str facts = str_next(&line, ' ');
    if (!str_ends(facts, S(";")))
        return false;
    file->name = line;
    while (facts.len) {
        str fact = str_next(&facts, ';');
        file->is_folder |= str_eq_nocase(fact, S("type=dir"));
        if (str_is_one_of(fact, "type=cdir type=pdir"))
            file->name = S(".");
    }
    return true;
}

/* "01-31-24  09:15AM  <DIR>  name" */
static bool read_dos(str line, struct ftp_file *file)
{
    if (!is_numeric_date(str_next_word(&line)) || !is_time(str_next_word(&line)))
        return false;
    str size = str_next_word(&line);
    if (str_is_one_of(size, "AM PM"))
        size = str_next_word(&line);
    *file = (struct ftp_file){str_trim(line), str_is_one_of(size, "<DIR> <JUNCTION>")};
    return true;
}

/* "Jan 31 09:15", "31 Jan 2024" or "2024-01-31 09:15". Months are named in any language. */
static bool take_unix_date(str *rest)
{
    str after = *rest, first = str_next_word(&after), second = str_next_word(&after);
    if (!is_numeric_date(first) || !is_time(second)) {
        str day = is_number(first) ? first : second, third = str_next_word(&after);
        if (is_number(first) == is_number(second) || day.len > 2 ||
            !(is_time(third) || (is_number(third) && third.len == 4)))
            return false;
    }
    *rest = after;
    return true;
}

/* "drwxr-xr-x 2 owner group 4096 Jan 31 09:15 name". Servers differ in the columns before the size. */
static bool read_unix(str line, struct ftp_file *file)
{
    str mode = str_next_word(&line);
    if (mode.len < 10 || !str_is_one_of(str_head(mode, 1), "- d l"))
        return false;
    for (int column = 0; column < MAX_UNIX_COLUMNS; column++) {
        if (!is_number(str_next_word(&line)) || !take_unix_date(&line))
            continue;
        str name = str_skip(line, 1);
        *file = (struct ftp_file){mode.ptr[0] == 'l' ? str_head(name, str_find(name, S(" -> "))) : name,
                                  mode.ptr[0] == 'd'};
        return true;
    }
    return false;
}

bool ftp_read_entry(str line, struct buf *scratch, struct listing_entry *entry)
{
    struct ftp_file file = {0};
    if (!read_facts(line, &file) && !read_dos(line, &file) && !read_unix(line, &file))
        return false;
    /* Some servers list whole paths. No entry may lead out of its folder. */
    while (str_ends(file.name, S("/")))
        file.name.len--;
    str name = str_skip(file.name, str_find_last(file.name, '/') + 1);
    if (name.len == 0 || str_is_one_of(name, ". .."))
        return false;
    str suffix = file.is_folder ? S("/") : S("");
    buf_add(scratch, name);
    buf_add(scratch, suffix);
    size_t label_length = scratch->len;
    url_percent_encode(scratch, name, "!$&'()*+,=@");
    buf_add(scratch, suffix);
    *entry = (struct listing_entry){str_head(buf_str(scratch), label_length),
                                    str_skip(buf_str(scratch), label_length)};
    return true;
}
