#include "output/notice.h"

#include <assert.h>

#include "output/html.h"

static const struct {
    const char *file_name, *heading, *body;
} notices[NOTICE_COUNT] = {
    [NOTICE_ACTION] =
        {"not-copied~action.html", "This link is an action",
         "<p>Its address or its label says that it changes data or logs out, or requesting it "
         "ended the session. So hallpass did not copy it, and your click has not reached the live "
         "site.</p>\n<p>If it only shows a page, run the crawl again with "
         "<code>--allow-action REGEX</code>, where REGEX matches its address.</p>\n"},
    [NOTICE_FORM] =
        {"not-copied~form.html", "Forms do not work in this copy",
         "<p>Sending a form can change data, so hallpass did not copy its answer, and nothing has "
         "been sent to the live site. To use the form, open its page there.</p>\n"},
};

str notice_file_name(enum notice notice)
{
    assert(notice != NOTICE_NONE);
    return str_of(notices[notice].file_name);
}

void notice_add_page(struct buf *out, enum notice notice)
{
    assert(notice != NOTICE_NONE);
    html_begin(out, "Not copied", str_of(notices[notice].heading));
    buf_add(out, str_of(notices[notice].body));
    html_end(out);
}
