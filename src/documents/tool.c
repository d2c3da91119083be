#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "documents/tool_private.h"

enum {
    MAX_ARGUMENTS = 10,
    MAX_MEMORY = 1 << 30,
    MAX_FILE_SIZE = 64 << 20,
    MIN_SECONDS = 30,
    SECONDS_PER_MIB = 1,
    TIMER_MS = 100,
    PIECE_SIZE = 64 << 10,
    EXIT_NOT_STARTED = 127,
};

static const struct {
    const char *package;
    char *arguments[MAX_ARGUMENTS];
} tools[TOOL_COUNT] = {
    [TOOL_PDFTOTEXT] = {"poppler-utils",
                        {"pdftotext", "-q", "-bbox-layout", "-enc", "UTF-8", "/dev/stdin", "-"}},
    [TOOL_ANTIWORD] = {"antiword", {"antiword", "-x", "db", "/dev/stdin"}},
    [TOOL_XLS2CSV] = {"catdoc", {"xls2csv", "-d", "utf-8", "-g", "15", "/dev/stdin"}},
};

static struct buf paths[TOOL_COUNT]; /* empty for a tool that is missing */
static pthread_once_t search = PTHREAD_ONCE_INIT;
static atomic_bool is_reported[TOOL_COUNT], is_interrupted;

/* --- Finding. --- */

static void find_tool(const char *name, struct buf *path)
{
    const char *folders = getenv("PATH");
    for (str rest = str_of(folders ? folders : "/usr/local/bin:/usr/bin:/bin"); rest.len; path->len = 0) {
        str folder = str_next(&rest, ':');
        buf_printf(path, "%.*s/%s", STR_ARG(folder), name);
        /* A relative folder could be one that a crawl has filled. */
        if (str_starts(folder, S("/")) && access(buf_cstr(path), X_OK) == 0)
            return;
    }
}

static void find_tools(void)
{
    for (size_t i = 0; i < TOOL_COUNT; i++)
        find_tool(tools[i].arguments[0], &paths[i]);
}

static bool is_installed(enum tool tool)
{
    pthread_once(&search, find_tools);
    return paths[tool].len > 0;
}

uint32_t documents_toolless_extractor(uint32_t extractor)
{
    uint64_t hash = extractor;
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
        hash = hash64(is_installed(tool) ? S("installed") : S("missing"), hash);
    return (uint32_t)hash;
}

static void report_missing(struct draft *draft, enum tool tool)
{
    const char *name = tools[tool].arguments[0];
    if (!atomic_exchange(&is_reported[tool], true))
        log_warning("%s is missing, so some documents have no text; install the package %s and run again",
                    name, tools[tool].package);
    draft_fail(draft, CONVERSION_LACKS_TOOL,
               arena_printf(draft->arena, "%s is missing (package %s)", name, tools[tool].package));
}

/* --- Running. --- */

struct child {
    pid_t pid;
    int input, output;
    time_t seconds, deadline;
    tool_reader *take;
    void *context;
    bool is_cut; /* the reader has had enough */
};

void documents_interrupt(void)
{
    atomic_store(&is_interrupted, true);
}

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

/* A file, because the tools seek. */
static int open_input(const struct body *body)
{
    if (body->path)
        return open(body->path, O_RDONLY | O_CLOEXEC);
    struct error error;
    int fd = memfd_create("document", MFD_CLOEXEC);
    if (fd < 0 || (file_write_fd(fd, "memory", buf_str(&body->memory), &error) && !lseek(fd, 0, SEEK_SET)))
        return fd;
    close(fd);
    return -1;
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, most);
    return setrlimit(resource, &limit) == 0;
}

/* Between fork() and exec(), only what is safe in a signal handler may be called. */
static _Noreturn void become_tool(enum tool tool, const struct child *child, int output, pid_t parent)
{
    static char *const environment[] = {"LC_ALL=C.UTF-8", "HOME=/nonexistent", "PATH=/usr/bin:/bin", NULL};
    /* In a session of its own, it has no terminal, and Ctrl-C is not taken for damage. */
    bool ok = setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
              prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && dup2(child->input, STDIN_FILENO) >= 0 &&
              dup2(output, STDOUT_FILENO) >= 0;
    closefrom(STDERR_FILENO);
    if (ok && open("/dev/null", O_WRONLY) == STDERR_FILENO && chdir("/") == 0 &&
        lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_FSIZE, MAX_FILE_SIZE) &&
        lower_limit(RLIMIT_CPU, 2 * (rlim_t)child->seconds) && lower_limit(RLIMIT_AS, MAX_MEMORY))
        execve(paths[tool].data, tools[tool].arguments, environment);
    _exit(EXIT_NOT_STARTED);
}

static bool start(enum tool tool, const struct body *body, struct child *child)
{
    int ends[2];
    pid_t parent = getpid();
    child->input = open_input(body);
    if (child->input < 0)
        return false;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        child->pid = fork();
        if (child->pid == 0)
            become_tool(tool, child, ends[1], parent);
        child->output = ends[0];
        close(ends[1]);
        if (child->pid < 0)
            close(ends[0]);
    }
    close(child->input);
    return child->pid > 0;
}

static bool may_go_on(struct draft *draft, const struct child *child)
{
    if (atomic_load(&is_interrupted))
        draft_fail(draft, CONVERSION_INTERRUPTED, "its conversion was stopped");
    else if (now() > child->deadline)
        draft_fail(draft, CONVERSION_INTERRUPTED, "its conversion took too long");
    return draft->conversion.result == CONVERSION_DONE;
}

/* Whether the output came to its end. */
static bool collect(struct draft *draft, struct child *child)
{
    char piece[PIECE_SIZE];
    while (!child->is_cut && may_go_on(draft, child)) {
        if (poll(&(struct pollfd){.fd = child->output, .events = POLLIN}, 1, TIMER_MS) <= 0)
            continue;
        ssize_t count = read(child->output, piece, sizeof piece);
        if (count == 0)
            return true;
        child->is_cut = count > 0 && !child->take(child->context, (str){piece, (size_t)count});
    }
    return false;
}

static void await_exit(struct draft *draft, const struct child *child)
{
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid &&
           may_go_on(draft, child))
        poll(NULL, 0, 1);
}

/* Ends whatever it has started too. */
static int reap(const struct child *child)
{
    int status = 0;
    kill(child->pid, SIGKILL);
    kill(-child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->output);
    return status;
}

bool tool_stream(struct draft *draft, enum tool tool, const struct body *body, tool_reader *take,
                 void *context)
{
    if (!is_installed(tool)) {
        report_missing(draft, tool);
        return false;
    }
    struct child child = {.seconds = MIN_SECONDS + SECONDS_PER_MIB * (time_t)(body->size / MIB),
                          .take = take,
                          .context = context};
    child.deadline = now() + child.seconds;
    bool has_started = start(tool, body, &child);
    int start_errno = has_started ? 0 : errno;
    if (has_started && collect(draft, &child))
        await_exit(draft, &child);
    int status = has_started ? reap(&child) : 0;
    if (!has_started || (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_STARTED))
        draft_fail(draft, CONVERSION_INTERRUPTED, "its converter could not be started");
    if (start_errno == EMFILE || start_errno == ENFILE)
        draft->conversion.local_errno = start_errno;
    return draft->conversion.result == CONVERSION_DONE && (status == 0 || child.is_cut);
}

struct collector {
    struct buf *out;
    size_t room;
};

static bool append(void *context, str piece)
{
    const struct collector *collector = context;
    buf_add(collector->out, piece);
    return collector->out->len <= collector->room;
}

bool tool_run(struct draft *draft, enum tool tool, const struct body *body, struct buf *out)
{
    return tool_stream(draft, tool, body, append, &(struct collector){out, draft->room});
}
