/* Writes the mirror's files. A new file is written in place; one that replaces another waits as a draft. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "output/mirror_private.h"
#include "output/rewrite.h"

/* Each name may be empty. */
struct replacement {
    struct sink_write write;
    struct buf draft; /* a whole path */
    struct buf name;
    struct buf outdated; /* the earlier copy, where that had another name */
};

struct open_file {
    int fd;
    const char *path; /* for messages */
};

/* -1 and errno if it fails, or the file exists. */
static int create(int folder, struct buf *name)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = openat(folder, buf_cstr(name), flags, 0666);
    if (fd < 0 && errno == ENOENT && file_make_parents_at(folder, name->data, NULL))
        fd = openat(folder, name->data, flags, 0666);
    return fd;
}

static bool move(const char *from, int folder, struct buf *name, unsigned flags)
{
    return renameat2(AT_FDCWD, from, folder, buf_cstr(name), flags) == 0 ||
           (errno == ENOENT && file_make_parents_at(folder, name->data, NULL) &&
            renameat2(AT_FDCWD, from, folder, name->data, flags) == 0);
}

static bool write_piece(void *context, str piece, struct error *error)
{
    const struct open_file *file = context;
    return file_write_fd(file->fd, file->path, piece, error);
}

enum create_result {
    CREATE_OK,
    CREATE_EXISTS,
    CREATE_FAILED,
};

static enum create_result create_file(const struct body *content, int folder, struct buf *name,
                                      struct error *error)
{
    if (content->path && move(content->path, folder, name, RENAME_NOREPLACE))
        return CREATE_OK;
    struct open_file file = {create(folder, name), name->data};
    if (file.fd < 0 && errno == EEXIST)
        return CREATE_EXISTS;
    if (file.fd < 0) {
        fail_errno(error, "cannot create %s", file.path);
        return CREATE_FAILED;
    }
    bool ok = body_read(content, write_piece, &file, error);
    if (close(file.fd) != 0 && ok)
        ok = fail_errno(error, "cannot write %s", file.path);
    if (!ok)
        unlinkat(folder, name->data, 0);
    return ok ? CREATE_OK : CREATE_FAILED;
}

static struct replacement *replacement_in(struct sink_write **write)
{
    if (!*write) {
        struct replacement *replacement = mem_zeroed(1, sizeof *replacement);
        replacement->write.size = sizeof *replacement + KIB;
        *write = &replacement->write;
    }
    return CONTAINER_OF(*write, struct replacement, write);
}

static void name_draft(struct mirror *mirror, struct buf *draft)
{
    buf_printf(draft, "%s/%lu", mirror->drafts.data, atomic_fetch_add(&mirror->draft_count, 1));
}

static void note_change(const struct mirror *mirror, const struct buf *name)
{
    syncer_note(mirror->dirs->syncer, mirror->dirs->mirror_dir, buf_str(name));
}

/* Several threads may do this at once, since each moves a whole file into place. */
static bool write_notice(struct mirror *mirror, enum notice notice, struct error *error)
{
    struct body page = {0};
    struct buf draft = {0}, name = {0};
    notice_add_page(&page.memory, notice);
    page.size = page.memory.len;
    name_draft(mirror, &draft);
    buf_add(&name, notice_file_name(notice));
    enum create_result result = create_file(&page, AT_FDCWD, &draft, error);
    bool ok = result == CREATE_OK && move(draft.data, mirror->folder, &name, 0);
    note_change(mirror, &name);
    if (ok)
        atomic_store(&mirror->has_notice[notice], true);
    else if (result != CREATE_FAILED)
        fail_errno(error, "cannot create %s/%s", mirror->dirs->mirror_dir, buf_cstr(&name));
    body_release(&page);
    buf_release(&draft);
    buf_release(&name);
    return ok;
}

static bool provide_notices(struct mirror *mirror, const struct rewriting *rewriting, struct error *error)
{
    for (size_t i = 0; rewriting->targets && i < rewriting->document->links.count; i++) {
        const struct link_target *target = &rewriting->targets[i];
        if (target->notice && !target->is_local && !atomic_load(&mirror->has_notice[target->notice]) &&
            !write_notice(mirror, target->notice, error))
            return false;
    }
    return true;
}

/* One file on its way into the mirror. */
struct writing {
    struct mirror *mirror;
    const struct entry *entry;
    const struct body *source; /* or NULL */
    bool is_trusted;           /* the state says that its file is whole, so it must never be seen torn */
    bool has_known_name;       /* it is trusted, and under the same name */
    struct sink_write **write;
    struct error *error;

    struct buf name;
    struct body rewritten;
    bool has_failed;
};

static bool store(struct writing *writing, const struct body *content)
{
    struct mirror *mirror = writing->mirror;
    struct error *error = writing->error;
    if (!writing->has_known_name && !mirror_ledger_claim(&mirror->ledger, buf_str(&writing->name), error))
        return false;
    if (!writing->is_trusted && !leftovers_note(&mirror->leftovers, &writing->name, error))
        return false;
    enum create_result result =
        writing->is_trusted ? CREATE_EXISTS : create_file(content, mirror->folder, &writing->name, error);
    if (result == CREATE_EXISTS) {
        struct replacement *replacement = replacement_in(writing->write);
        buf_add(&replacement->name, buf_str(&writing->name));
        name_draft(mirror, &replacement->draft);
        result = create_file(content, AT_FDCWD, &replacement->draft, error);
        if (result == CREATE_EXISTS)
            fail_errno(error, "cannot create %s", replacement->draft.data);
        syncer_note(mirror->dirs->syncer, replacement->draft.data, S(""));
    } else {
        note_change(mirror, &writing->name);
    }
    return result == CREATE_OK || fail_at(error, "%s", mirror->dirs->mirror_dir);
}

static void spool_piece(void *context, struct buf *piece)
{
    struct writing *writing = context;
    const char *spool = writing->mirror->dirs->options.spool;
    writing->has_failed = writing->has_failed || !body_spill(&writing->rewritten, spool, writing->error) ||
                          !body_append(&writing->rewritten, buf_str(piece), spool, writing->error);
    piece->len = 0;
    if (writing->source)
        body_shed(writing->source);
}

static bool store_rewritten(struct writing *writing, struct rewriting rewriting)
{
    if (!provide_notices(writing->mirror, &rewriting, writing->error))
        return false;
    const struct entry *entry = writing->entry;
    struct link_base base;
    struct buf rest = {0};
    link_base_init(&base, &writing->mirror->dirs->options.naming, &entry->url, entry->version.suffix,
                   &writing->name);
    rewriting.base = &base;
    rewriting.drain = spool_piece;
    rewriting.context = writing;
    rewrite(&rewriting, &rest);
    bool is_spooled = writing->rewritten.size > 0;
    if (is_spooled)
        spool_piece(writing, &rest);
    struct body whole = {.size = rest.len, .memory = rest};
    bool ok = !writing->has_failed && store(writing, is_spooled ? &writing->rewritten : &whole);
    body_release(&whole);
    body_release(&writing->rewritten);
    buf_release(&writing->name);
    return ok;
}

/* A file system that cannot set times still holds the file. */
static void set_modification_time(const struct writing *writing)
{
    time_t modified = version_modified_at(&writing->entry->version);
    const struct replacement *replacement = *writing->write ? replacement_in(writing->write) : NULL;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = modified}};
    if (modified > 0 && replacement && replacement->draft.len)
        utimensat(AT_FDCWD, replacement->draft.data, times, 0);
    else if (modified > 0)
        utimensat(writing->mirror->folder, writing->name.data, times, 0);
}

static bool store_as_served(struct writing *writing)
{
    const struct entry *entry = writing->entry;
    output_file_name(&writing->mirror->dirs->options.naming, &entry->url, entry->version.suffix,
                     &writing->name);
    bool ok = store(writing, writing->source);
    if (ok)
        set_modification_time(writing);
    buf_release(&writing->name);
    return ok;
}

bool mirror_prepare(void *self, const struct capture *capture, struct sink_write **write, struct error *error)
{
    struct mirror *mirror = self;
    const struct output_options *options = &mirror->dirs->options;
    const struct document *document = capture->document;
    const struct stored_version *previous = capture->previous;
    if (previous && previous->formats && previous->suffix != capture->entry->version.suffix)
        output_file_name(&options->naming, &capture->entry->url, previous->suffix,
                         &replacement_in(write)->outdated);

    struct writing writing = {
        .mirror = mirror,
        .entry = capture->entry,
        .source = capture->content,
        .is_trusted = previous && previous->formats & FORMAT_MIRROR,
        .write = write,
        .error = error,
    };
    writing.has_known_name = writing.is_trusted && previous->suffix == capture->entry->version.suffix;
    bool is_html = document && document->kind == DOCUMENT_HTML;
    bool rewrites = document && !options->settings->no_rewrite &&
                    (document->links.count ? capture->targets != NULL : is_html);
    if (!rewrites && !(is_html && capture->is_rendered))
        return store_as_served(&writing);
    struct rewriting rewriting = {
        .content = buf_str(&capture->content->memory),
        .document = document,
        .targets = rewrites ? capture->targets : NULL,
        .drops_base = rewrites,
        .declares_charset = is_html && document->lacks_charset,
        .blocks_scripts = is_html && capture->is_rendered,
    };
    return store_rewritten(&writing, rewriting);
}

bool mirror_settle(void *self, struct sink_write *write, struct error *error)
{
    const struct mirror *mirror = self;
    struct replacement *replacement = CONTAINER_OF(write, struct replacement, write);
    if (replacement->draft.len) {
        if (!move(replacement->draft.data, mirror->folder, &replacement->name, 0))
            return fail_errno(error, "cannot replace %s/%s", mirror->dirs->mirror_dir,
                              replacement->name.data);
        note_change(mirror, &replacement->name);
        replacement->draft.len = 0;
    }
    if (replacement->outdated.len && !str_eq(buf_str(&replacement->outdated), buf_str(&replacement->name)) &&
        unlinkat(mirror->folder, buf_cstr(&replacement->outdated), 0) == 0)
        note_change(mirror, &replacement->outdated);
    return true;
}

void mirror_discard(struct sink_write *write)
{
    struct replacement *replacement = CONTAINER_OF(write, struct replacement, write);
    if (replacement->draft.len)
        unlink(replacement->draft.data);
    buf_release(&replacement->draft);
    buf_release(&replacement->name);
    buf_release(&replacement->outdated);
    free(replacement);
}

bool mirror_prepare_link_fix(struct mirror *mirror, const struct entry *entry, str content,
                             const struct document *document, const struct link_target *targets,
                             struct sink_write **write, struct error *error)
{
    struct rewriting rewriting = {.content = content, .document = document, .targets = targets};
    struct writing writing = {.mirror = mirror,
                              .entry = entry,
                              .is_trusted = true,
                              .has_known_name = true,
                              .write = write,
                              .error = error};
    return store_rewritten(&writing, rewriting);
}
