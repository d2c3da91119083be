#include "output/sorter.h"

#include <unistd.h>

#include "base/vec.h"
#include "output/stream.h"

enum {
    RUN_READ_AHEAD = 32 * 1024
};

struct sorted_run {
    struct infile reader;
    str head;
};

struct sorter {
    char *path;
    size_t memory;
    struct arena text;
    VEC(str) items;
    size_t next_item;
    struct outfile file;
    VEC(struct sorted_run) runs; /* while they are merged, a heap by `head` */
    bool is_reading;
};

struct sorter *sorter_new(const char *path, size_t memory)
{
    struct sorter *sorter = mem_zeroed(1, sizeof *sorter);
    sorter->path = mem_checked(strdup(path));
    sorter->memory = memory;
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    VEC_EACH (run, &sorter->runs)
        buf_release(&run->reader.window);
    VEC_RELEASE(&sorter->runs);
    VEC_RELEASE(&sorter->items);
    arena_release(&sorter->text);
    outfile_release(&sorter->file);
    unlink(sorter->path);
    free(sorter->path);
    free(sorter);
}

static int compare(const void *a, const void *b)
{
    return str_compare(*(const str *)a, *(const str *)b);
}

static void sort_items(struct sorter *sorter)
{
    if (sorter->items.count)
        qsort(sorter->items.items, sorter->items.count, sizeof(str), compare);
}

static bool write_run(struct sorter *sorter, struct error *error)
{
    struct outfile *file = &sorter->file;
    if (!file->path && !outfile_open(file, sorter->path, 0, error))
        return false;
    struct infile reader = {file->fd, file->path, file->written, .read_ahead = RUN_READ_AHEAD};
    sort_items(sorter);
    VEC_EACH (item, &sorter->items) {
        uint32_t length = (uint32_t)item->len;
        buf_add(&file->pending, BYTES_OF(length));
        if (!outfile_add(file, *item, error))
            return false;
    }
    reader.end = outfile_length(file);
    VEC_PUSH(&sorter->runs, (struct sorted_run){.reader = reader});
    sorter->items.count = 0;
    arena_release(&sorter->text);
    return outfile_flush(file, error);
}

bool sorter_add(struct sorter *sorter, str item, struct error *error)
{
    if (sorter->items.count && sorter->text.size + sorter->items.count * sizeof(str) >= sorter->memory &&
        !write_run(sorter, error))
        return false;
    VEC_PUSH(&sorter->items, arena_str(&sorter->text, item));
    return true;
}

static bool read_head(struct sorted_run *run, struct error *error)
{
    uint32_t length = 0;
    return infile_copy(&run->reader, &length, sizeof length, error) &&
           infile_take(&run->reader, length, &run->head, error);
}

static void sift_down(struct sorter *sorter, size_t parent)
{
    struct sorted_run *runs = sorter->runs.items;
    for (size_t child; (child = 2 * parent + 1) < sorter->runs.count; parent = child) {
        if (child + 1 < sorter->runs.count && str_compare(runs[child + 1].head, runs[child].head) < 0)
            child++;
        if (str_compare(runs[parent].head, runs[child].head) <= 0)
            break;
        struct sorted_run lower = runs[parent];
        runs[parent] = runs[child];
        runs[child] = lower;
    }
}

static bool begin_reading(struct sorter *sorter, struct error *error)
{
    sorter->is_reading = true;
    if (!sorter->runs.count) {
        sort_items(sorter);
        return true;
    }
    if (!write_run(sorter, error))
        return false;
    for (size_t i = sorter->runs.count; i-- > 0;) {
        if (!read_head(&sorter->runs.items[i], error))
            return false;
        sift_down(sorter, i);
    }
    return true;
}

static bool drop_least(struct sorter *sorter, struct error *error)
{
    struct sorted_run *least = sorter->runs.items;
    if (infile_is_done(&least->reader)) {
        buf_release(&least->reader.window);
        *least = sorter->runs.items[--sorter->runs.count];
    } else if (!read_head(least, error)) {
        return false;
    }
    sift_down(sorter, 0);
    return true;
}

bool sorter_next(struct sorter *sorter, str *item, struct error *error)
{
    if (sorter->is_reading ? sorter->runs.count && !drop_least(sorter, error) : !begin_reading(sorter, error))
        return false;
    if (sorter->runs.count)
        *item = sorter->runs.items[0].head;
    else
        *item = sorter->next_item < sorter->items.count ? sorter->items.items[sorter->next_item++] : (str){0};
    return true;
}
