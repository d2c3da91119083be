#include "base/error.h"

#include <errno.h>
#include <stdio.h>

#include "base/buf.h"

static void set_text(struct error *error, struct buf *text)
{
    snprintf(error->text, sizeof error->text, "%s", buf_cstr(text));
    buf_release(text);
}

void error_vformat(struct error *error, enum fault fault, const char *format, va_list arguments)
{
    struct buf text = {0};
    buf_vprintf(&text, format, arguments);
    error->fault = fault;
    set_text(error, &text);
}

void error_format(struct error *error, enum fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vformat(error, fault, format, arguments);
    va_end(arguments);
}

static const char *advice_for(int number)
{
    switch (number) {
    case ENOSPC:
    case EDQUOT:
        return "; free some space";
    case EFBIG:
        return "; raise the limit on file size (ulimit -f), or use another disk";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check its permissions, or choose another place";
    case EMFILE:
    case ENFILE:
        return "; raise the limit on open files (ulimit -n), or lower --connections";
    default:
        return "";
    }
}

void error_format_errno(struct error *error, const char *format, ...)
{
    int number = errno;
    char reason[128];
    struct buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    buf_printf(&text, ": %s%s", strerror_r(number, reason, sizeof reason), advice_for(number));
    error->fault = FAULT_LOCAL;
    set_text(error, &text);
    errno = number;
}

void error_format_prefix(struct error *error, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    buf_printf(&text, ": %s", error->text);
    set_text(error, &text);
}

struct error *error_copy(const struct error *error)
{
    return memcpy(mem_alloc(sizeof *error), error, sizeof *error);
}
