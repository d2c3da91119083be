#include "support/url_of.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "documents/documents.h"

/* Takes the place of the C library's, so that the time limit passes within a few looks at the clock. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    static time_t seconds;
    seconds += 10;
    *time = (struct timespec){.tv_sec = seconds};
    return 0;
}

static void a_tool_that_hangs_is_ended(void **state)
{
    (void)state;
    static const char *const scripts[] = {"#!/bin/sh\nexec sleep 600\n", "#!/bin/sh\nexec sleep 600 >&-\n"};
    const char *folder = test_folder();
    assert_int_equal(setenv("PATH", folder, 1), 0);
    struct url url = url_of("http://example.org/a.pdf");
    struct body body = {.size = S("%PDF-1.4").len};
    buf_add(&body.memory, S("%PDF-1.4"));
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        assert_int_equal(chmod(test_write(folder, "pdftotext", str_of(scripts[i])), 0700), 0);
        struct document document;
        struct conversion conversion =
            documents_convert(test_arena(), &(struct file){.url = &url, .body = &body}, FILE_PDF, &document);
        assert_int_equal(conversion.result, CONVERSION_INTERRUPTED);
        assert_str_equal(conversion.problem, "it has no text: its conversion took too long");
        assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    }
    buf_release(&body.memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tool_that_hangs_is_ended)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
