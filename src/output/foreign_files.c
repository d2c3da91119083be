#include "output/foreign_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* Every release has had this in the head of its own pages. */
#define OWN_PAGE_SIGN S("content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>")

static bool exists(const char *dir, const char *name)
{
    struct buf path = {0};
    struct stat status;
    buf_printf(&path, "%s/%s", dir, name);
    bool is_there = lstat(buf_cstr(&path), &status) == 0;
    buf_release(&path);
    return is_there;
}

static bool is_own_page(const char *dir, const char *name)
{
    struct buf path = {0};
    char head[KIB];
    buf_printf(&path, "%s/%s", dir, name);
    int fd = open(buf_cstr(&path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, head, sizeof head) : 0;
    if (fd >= 0)
        close(fd);
    buf_release(&path);
    return length > 0 && str_find((str){head, (size_t)length}, OWN_PAGE_SIGN) != STR_NONE;
}

bool foreign_page_exists(const char *dir, const char *name)
{
    return exists(dir, name) && !is_own_page(dir, name);
}

bool foreign_files_check(const struct output_settings *settings, struct error *error)
{
    static const struct {
        const char *name;
        unsigned formats; /* 0 for a page, which is always written */
    } files[] = {
        {"index.html", 0},
        {"report.html", 0},
        {"crawl.wacz", FORMAT_WACZ},
        {"pages.jsonl", FORMAT_JSONL},
        {"changes.jsonl", FORMAT_JSONL},
        {"chunks.jsonl", FORMAT_CHUNKS},
        {"journal.jsonl", FORMAT_JSONL | FORMAT_SOIF},
        {"objects.soif", FORMAT_SOIF},
    };
    const char *dir = settings->dir;
    /* The report shows that an earlier crawl was here, whose state has been removed. */
    if (exists(dir, ".hallpass") || is_own_page(dir, "report.html"))
        return true;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i].formats ? files[i].formats & settings->formats && exists(dir, files[i].name)
                             : foreign_page_exists(dir, files[i].name))
            return fail_with(error, FAULT_USAGE,
                             "the crawl would replace %s/%s, which hallpass did not write; move it away, or "
                             "choose another folder with -o",
                             dir, files[i].name);
    return true;
}
