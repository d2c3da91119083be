#include "base/log.h"

#include <pthread.h>
#include <stdio.h>

#include "base/secret.h"
#include "base/utf8.h"

static enum log_level shown_level = LOG_INFO;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buf footer;

void log_set_level(enum log_level level)
{
    shown_level = level;
}

bool log_shows(enum log_level level)
{
    return level <= shown_level;
}

static bool steers_terminal(uint32_t code_point)
{
    bool is_bidi_control =
        (code_point >= 0x202A && code_point <= 0x202E) || (code_point >= 0x2066 && code_point <= 0x2069);
    return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0) || is_bidi_control;
}

void log_make_harmless(struct buf *out, str text)
{
    struct buf masked = {0};
    secrets_mask(&masked, text);
    for (str rest = buf_str(&masked); rest.len;) {
        uint32_t code_point = utf8_next(&rest);
        utf8_add(out, steers_terminal(code_point) ? '?' : code_point);
    }
    buf_release(&masked);
}

static void add_footer_eraser(struct buf *out)
{
    for (size_t i = 0; i < footer.len; i++)
        if (footer.data[i] == '\n')
            buf_add(out, S("\x1b[A\x1b[2K"));
}

/* One write, so that the terminal does not flicker. */
static void show(str message, const str *new_footer)
{
    struct buf out = {0};
    pthread_mutex_lock(&lock);
    add_footer_eraser(&out);
    if (new_footer) {
        buf_release(&footer);
        buf_add(&footer, *new_footer);
    }
    buf_add(&out, message);
    buf_add(&out, buf_str(&footer));
    fwrite(buf_str(&out).ptr, 1, out.len, stderr);
    pthread_mutex_unlock(&lock);
    buf_release(&out);
}

void log_set_footer(str lines)
{
    show(S(""), &lines);
}

void log_line(enum log_level level, const char *format, ...)
{
    static const char *const prefixes[] = {[LOG_ALWAYS] = "", "hallpass: ", "warning: ", "", ""};
    if (!log_shows(level))
        return;
    struct buf raw = {0};
    struct buf line = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&raw, format, arguments);
    va_end(arguments);
    buf_add(&line, str_of(prefixes[level]));
    log_make_harmless(&line, buf_str(&raw));
    buf_add_char(&line, '\n');
    show(buf_str(&line), NULL);
    buf_release(&raw);
    buf_release(&line);
}
