#include "config/passwords.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "config/source.h"

#define PASSWORD_LIMIT (64 * KIB)

str password_split(str text, const struct secret **password)
{
    size_t colon = str_find_char(text, ':');
    *password = colon == STR_NONE ? NULL : secret_new(str_skip(text, colon + 1));
    return str_head(text, colon);
}

static str decoded(struct arena *arena, str text)
{
    struct buf bytes = {0};
    url_percent_decode(&bytes, text);
    str copy = arena_str(arena, buf_str(&bytes));
    buf_release(&bytes);
    return copy;
}

bool password_from_userinfo(struct loader *loader, const struct url_extras *extras, str *name,
                            const struct secret **password)
{
    str plain = decoded(loader->arena, extras->password);
    *name = decoded(loader->arena, extras->user);
    *password = plain.len ? secret_new(plain) : NULL;
    if (has_control_character(*name) || has_control_character(plain))
        return refuse(loader, "the name or password in the URL holds a control character; remove it");
    return true;
}

bool password_set_user(struct loader *loader, struct values *values, struct written written, str name,
                       const struct secret *password)
{
    if (str_find_char(name, ':') != STR_NONE)
        return refuse_written(loader, &written, "a user name cannot hold a colon");
    written.text = str_of(arena_printf(loader->arena, "%.*s%s%s", STR_ARG(name), password ? ":" : "",
                                       secret_reveal(password).ptr));
    values->of[OPTION_USER] = (struct value_list){0};
    return values_set(loader, values, OPTION_USER, written);
}

static const struct secret *first_line_of(struct loader *loader, str text, const struct written *from)
{
    str line = {0};
    if (!str_next_line(&text, &line) || !line.len) {
        (void)refuse_written(loader, from, "gave no password; it must be the first line");
        return NULL;
    }
    if (str_trim(line).len < line.len)
        warn_at(from->location, "%s: the password starts or ends with a space, which counts as part of it",
                from->name);
    return secret_new(line);
}

static const struct secret *from_file(struct loader *loader, const struct written *file)
{
    struct source source;
    return source_open(loader, file->text.ptr, file, &source) ? first_line_of(loader, source.rest, file)
                                                              : NULL;
}

static const struct secret *from_variable(struct loader *loader, const struct written *name)
{
    const char *text = getenv(name->text.ptr);
    if (text && *text)
        return first_line_of(loader, str_of(text), name);
    /* A name with other characters is likely the password itself, which the shell has put in. */
    bool is_name = strspn(name->text.ptr, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == name->text.len;
    (void)refuse_written(
        loader, name, "the environment variable %s is empty or not set; export it, and name it without '$'",
        is_name ? name->text.ptr : "of that name");
    return NULL;
}

static const struct secret *from_command(struct loader *loader, const struct written *command)
{
    struct buf output = {0};
    FILE *pipe = popen(command->text.ptr, "re");
    bool ok = pipe ? file_read_fd(fileno(pipe), "its output", PASSWORD_LIMIT, &output, loader->error)
                   : fail_errno(loader->error, "cannot start a shell");
    if (pipe && pclose(pipe) != 0 && ok)
        ok = refuse(loader, "the command failed; run it by itself to see why");
    const struct secret *password =
        ok || blame(loader, command) ? first_line_of(loader, buf_str(&output), command) : NULL;
    if (output.data)
        explicit_bzero(output.data, output.len);
    buf_release(&output);
    return password;
}

/* False if one of the `signals` came first, which then stays pending. */
static bool read_typed_line(int terminal, const sigset_t *signals, char *line, size_t size)
{
    struct pollfd waits[] = {{terminal, POLLIN, 0}, {signalfd(-1, signals, SFD_CLOEXEC), POLLIN, 0}};
    while (poll(waits, COUNT_OF(waits), -1) < 0 && errno == EINTR)
        continue;
    bool ok = !waits[1].revents && read(terminal, line, size - 1) > 0;
    close(waits[1].fd);
    return ok;
}

/* Signals wait until the terminal echoes again. */
static const struct secret *read_unechoed(int terminal, const struct termios *usual, const char *prompt)
{
    sigset_t signals, earlier;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGQUIT);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, &earlier);
    struct termios silent = *usual;
    silent.c_lflag = (silent.c_lflag & ~(tcflag_t)ECHO) | ICANON;
    silent.c_cc[VSUSP] = _POSIX_VDISABLE; /* the shell would turn the echo on again */
    tcsetattr(terminal, TCSANOW, &silent);
    dprintf(terminal, "%s", prompt);

    char line[4096] = ""; /* a terminal takes no longer one */
    bool ok = read_typed_line(terminal, &signals, line, sizeof line);
    const struct secret *password = ok ? secret_new((str){line, strcspn(line, "\r\n")}) : NULL;
    explicit_bzero(line, sizeof line);

    tcsetattr(terminal, TCSANOW, usual);
    dprintf(terminal, "\n");
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return password;
}

const struct secret *password_ask(struct loader *loader, str user, str origin, const char *remedy)
{
    if (loader->config->command == COMMAND_EXPLAIN)
        return secret_new(S(""));
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);
    struct termios usual;
    bool has_terminal = terminal >= 0 && tcgetattr(terminal, &usual) == 0;
    const char *prompt =
        arena_printf(loader->arena, "Password for %.*s at %.*s: ", STR_ARG(user), STR_ARG(origin));
    const struct secret *password = has_terminal ? read_unechoed(terminal, &usual, prompt) : NULL;
    if (terminal >= 0)
        close(terminal);
    if (secret_reveal(password).len)
        return password;
    (void)refuse(loader, "no password for %.*s%s; %s", STR_ARG(user),
                 has_terminal ? " was typed" : ", and no terminal to ask on", remedy);
    return NULL;
}

static const struct {
    enum option_id id;
    const struct secret *(*read)(struct loader *loader, const struct written *written);
} password_sources[] = {
    {OPTION_PASSWORD_FILE, from_file},
    {OPTION_PASSWORD_ENV, from_variable},
    {OPTION_PASSWORD_COMMAND, from_command},
};

bool password_is_given(const struct values *values)
{
    for (size_t i = 0; i < COUNT_OF(password_sources); i++)
        if (values_has(values, password_sources[i].id))
            return true;
    return str_find_char(str_of(values_text(values, OPTION_USER)), ':') != STR_NONE;
}

/* The highest layer wins, and within one the password beside the name. */
static const struct secret *from_options(struct loader *loader, const struct values *values,
                                         const struct value *user)
{
    const struct secret *beside_name = NULL;
    password_split(user->written.text, &beside_name);
    const struct written *best = beside_name ? &user->written : NULL;
    size_t best_source = 0;
    for (size_t i = 0; i < COUNT_OF(password_sources); i++) {
        const struct value *value = values_get(values, password_sources[i].id);
        if (value && best && best != &user->written && value->written.layer == best->layer) {
            (void)refuse_written(loader, &value->written, "%s gives the password too; keep one of them",
                                 best->name);
            return NULL;
        }
        if (value && (!best || value->written.layer > best->layer)) {
            best = &value->written;
            best_source = i;
        }
    }
    return best == &user->written ? beside_name : password_sources[best_source].read(loader, best);
}

const struct secret *password_find(struct loader *loader, const struct values *values, bool from_environment,
                                   str origin)
{
    struct value *user = values_get(values, OPTION_USER);
    if (user->secret)
        return user->secret;
    struct written variable = {.name = PASSWORD_VARIABLE, .text = S(PASSWORD_VARIABLE)};
    const char *remedy = from_environment
                             ? "set " PASSWORD_VARIABLE
                               ", or use --password-file, --password-env or --password-command"
                             : "give its entry a password-file, password-env or password-command";
    if (loader->config->command == COMMAND_EXPLAIN)
        user->secret = secret_new(S(""));
    else if (password_is_given(values))
        user->secret = from_options(loader, values, user);
    else if (from_environment && str_of(getenv(PASSWORD_VARIABLE)).len)
        user->secret = from_variable(loader, &variable);
    else if (!(user->secret = password_ask(loader, user->written.text, origin, remedy)))
        blame(loader, &user->written);
    return user->secret;
}
