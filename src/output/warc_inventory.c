#include "output/warc_inventory.h"

#include <dirent.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/map.h"

enum {
    MAX_INVENTORY_SIZE = 64 << 20
};

static void add_name(struct map *names, str name)
{
    if (str_starts(name, S("hallpass-")) && str_ends(name, S(".warc.gz")))
        map_put(names, name)->value = names;
}

static void list_files(const struct output_dirs *dirs, struct map *names)
{
    DIR *folder = opendir(arena_printf(&names->keys, "%s/warc", dirs->dir));
    if (folder) {
        for (const struct dirent *file; (file = readdir(folder));)
            add_name(names, str_of(file->d_name));
        closedir(folder);
    }
    zip_t *zip = zip_open(arena_printf(&names->keys, "%s/crawl.wacz", dirs->dir), ZIP_RDONLY, NULL);
    if (!zip)
        return;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        str name = str_of(zip_get_name(zip, (zip_uint64_t)i, 0));
        if (str_take(&name, S("archive/")))
            add_name(names, name);
    }
    zip_discard(zip);
}

static const char *inventory_path(const struct output_dirs *dirs, struct arena *arena)
{
    return arena_printf(arena, "%s/warc-files", dirs->state_dir);
}

bool warc_inventory_check(const struct output_dirs *dirs, bool *has_lost, struct error *error)
{
    struct map present = {0};
    struct buf expected = {0};
    const char *path = inventory_path(dirs, &present.keys);
    bool ok = access(path, F_OK) != 0 || file_read(path, MAX_INVENTORY_SIZE, &expected, error);
    list_files(dirs, &present);
    *has_lost = !present.count;
    for (str rest = buf_str(&expected), name; str_next_line(&rest, &name);)
        *has_lost |= !map_get(&present, name);
    buf_release(&expected);
    map_release(&present);
    return ok;
}

bool warc_inventory_save(const struct output_dirs *dirs, struct error *error)
{
    struct map present = {0};
    struct buf lines = {0};
    list_files(dirs, &present);
    for (const struct map_slot *slot = NULL; (slot = map_next(&present, slot));)
        buf_printf(&lines, "%.*s\n", STR_ARG(slot->key));
    bool ok = file_replace(inventory_path(dirs, &present.keys), buf_str(&lines), 0666, error);
    buf_release(&lines);
    map_release(&present);
    return ok;
}
