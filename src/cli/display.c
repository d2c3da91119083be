#include "cli/display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"

#define LIVE_INTERVAL 0.1 /* seconds */
#define PLAIN_INTERVAL 10.0
#define RATE_MEMORY 2.0

#define BOLD "1"
#define DIM "2"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"
#define CYAN "36"

enum {
    WIDEST_BAR = 60,
    NARROWEST_BAR = 8,
};

/* A line that is cut at the terminal's edge, since a wrapped one could not be erased. */
struct line {
    const struct display *display;
    struct buf *out;
    size_t room; /* columns */
    struct buf piece;
};

void add_duration(struct buf *out, double seconds)
{
    unsigned whole = (unsigned)seconds;
    if (whole < 60)
        buf_printf(out, "%.1f s", seconds);
    else if (whole < 3600)
        buf_printf(out, "%u min %02u s", whole / 60, whole % 60);
    else
        buf_printf(out, "%u h %02u min", whole / 3600, whole / 60 % 60);
}

static bool locale_is_utf8(void)
{
    const char *names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_of(getenv(names[i])).len)
            return str_find_nocase(str_of(getenv(names[i])), S("utf")) != STR_NONE;
    return false;
}

void display_init(struct display *display)
{
    bool is_live = isatty(STDERR_FILENO) && !str_eq(str_of(getenv("TERM")), S("dumb"));
    *display = (struct display){
        .is_live = is_live,
        .has_colour = is_live && !str_of(getenv("NO_COLOR")).len,
        .has_unicode = is_live && locale_is_utf8(),
    };
}

void display_release(struct display *display)
{
    if (display->is_live)
        log_set_footer(S(""));
}

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

/* Moves `piece` to the line, as much of it as fits. Each of our characters is one column wide. */
static void put(struct line *line, const char *style)
{
    size_t length = 0;
    for (; length < line->piece.len && (line->room || !starts_character(line->piece.data[length])); length++)
        line->room -= starts_character(line->piece.data[length]);
    bool is_styled = style && line->display->has_colour && length;
    if (is_styled)
        buf_printf(line->out, "\x1b[%sm", style);
    buf_add(line->out, str_head(buf_str(&line->piece), length));
    buf_add(line->out, is_styled ? S("\x1b[0m") : S(""));
    line->piece.len = 0;
}

static void put_text(struct line *line, const char *style, const char *text)
{
    buf_add(&line->piece, str_of(text));
    put(line, style);
}

static void put_gap(struct line *line)
{
    put_text(line, DIM, line->display->has_unicode ? " \u00B7 " : ", ");
}

static void put_count(struct line *line, const char *style, uint64_t count, const char *noun)
{
    buf_add_count(&line->piece, count);
    put(line, style);
    put_text(line, NULL, noun);
}

static void put_figures(struct line *line, const struct progress *progress)
{
    put_count(line, BOLD, progress->pages, " fetched");
    put_gap(line);
    put_count(line, BOLD, progress->queued, " queued");
    if (progress->failed) {
        put_gap(line);
        put_count(line, RED, progress->failed, " failed");
    }
    put_gap(line);
    buf_add_size(&line->piece, progress->bytes);
    put(line, NULL);
    put_gap(line);
    double rate = line->display->page_rate;
    if (rate < 10)
        buf_printf(&line->piece, "%.1f", rate);
    else
        buf_add_count(&line->piece, (uint64_t)rate);
    put_text(line, NULL, " pages/s");
    put_gap(line);
    buf_add_size(&line->piece, (uint64_t)line->display->byte_rate);
    put_text(line, NULL, "/s");
}

static void put_login(struct line *line, const struct progress *progress)
{
    static const char *const words[] = {
        [LOGIN_STATE_NONE] = "no login",
        [LOGIN_STATE_LOGGING_IN] = "logging in",
        [LOGIN_STATE_CHECKING] = "checking the session",
        [LOGIN_STATE_LOGGED_IN] = "logged in",
    };
    const char *style = progress->login == LOGIN_STATE_LOGGED_IN ? GREEN : progress->login ? YELLOW : DIM;
    buf_add(&line->piece, str_of(words[progress->login]));
    if (progress->logins > 1)
        buf_printf(&line->piece, " (%llu logins)", (unsigned long long)progress->logins);
    put(line, style);
}

static void put_bar(struct line *line, const struct progress *progress, size_t width)
{
    bool has_unicode = line->display->has_unicode;
    size_t filled = width * progress->pages / MAX(progress->pages + progress->queued, 1);
    for (size_t i = 0; i < filled; i++)
        buf_add(&line->piece, has_unicode ? S("\u2501") : S("="));
    put(line, CYAN);
    for (size_t i = filled; i < width; i++)
        buf_add(&line->piece, has_unicode ? S("\u2500") : S("-"));
    put(line, DIM);
}

static void put_heading(struct line *line, const struct progress *progress)
{
    bool is_finishing = progress->stage == STAGE_FINISHING;
    put_text(line, BOLD, is_finishing ? "Finishing " : progress->run.number > 1 ? "Updating " : "Crawling ");
    if (line->room >= 3 * NARROWEST_BAR)
        put_bar(line, progress, MIN(line->room / 3, WIDEST_BAR));
    buf_add_char(&line->piece, ' ');
    add_duration(&line->piece, progress->seconds);
    put(line, NULL);
    put_gap(line);
    put_login(line, progress);
}

static void put_latest(struct line *line, const struct progress *progress)
{
    log_make_harmless(&line->piece, progress->latest_url);
    put(line, DIM);
}

static void show_live(const struct display *display, const struct progress *progress)
{
    static void (*const writers[])(struct line *, const struct progress *) = {put_heading, put_figures,
                                                                              put_latest};
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    struct buf out = {0};
    struct line line = {.display = display, .out = &out};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        line.room = (size.ws_col ? size.ws_col : 80) - 1U;
        writers[i](&line, progress);
        buf_add_char(&out, '\n');
    }
    log_set_footer(buf_str(&out));
    buf_release(&line.piece);
    buf_release(&out);
}

static void show_plain(const struct display *display, const struct progress *progress)
{
    struct buf out = {0};
    struct line line = {.display = display, .out = &out, .room = SIZE_MAX};
    add_duration(&line.piece, progress->seconds);
    put_text(&line, NULL, ": ");
    put_figures(&line, progress);
    put_gap(&line);
    put_login(&line, progress);
    log_info("%s", buf_cstr(&out));
    buf_release(&line.piece);
    buf_release(&out);
}

void display_show(void *context, const struct progress *progress)
{
    struct display *display = context;
    double passed = progress->seconds - display->shown_at;
    bool is_last_frame = display->is_live && progress->stage == STAGE_FINISHING && display->shown_at > 0;
    if (!log_shows(LOG_INFO) ||
        (passed < (display->is_live ? LIVE_INTERVAL : PLAIN_INTERVAL) && !is_last_frame))
        return;
    if (passed > 0) {
        double weight = MIN(passed / MIN(progress->seconds, RATE_MEMORY), 1);
        display->page_rate +=
            weight * ((double)(progress->pages - display->pages_then) / passed - display->page_rate);
        display->byte_rate +=
            weight * ((double)(progress->bytes - display->bytes_then) / passed - display->byte_rate);
    }
    display->shown_at = progress->seconds;
    display->pages_then = progress->pages;
    display->bytes_then = progress->bytes;
    (display->is_live ? show_live : show_plain)(display, progress);
}
