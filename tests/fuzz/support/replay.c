/* The driver for any compiler: runs a target on each file that is named. */
#include "base/file.h"
#include "support/fuzz.h"

static bool replay(const char *path, struct error *error)
{
    struct buf input = {0};
    bool ok = file_read(path, 64 * MIB, &input, error);
    if (ok) {
        /* With no room to spare, a sanitizer sees a read past the end. */
        input.data = mem_checked(realloc(input.data, MAX(input.len, 1)));
        fuzz_run(buf_str(&input));
    }
    buf_release(&input);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s INPUT...\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++) {
        struct error error;
        fprintf(stderr, "%s\n", argv[i]);
        if (!replay(argv[i], &error)) {
            fprintf(stderr, "%s\n", error.text);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
