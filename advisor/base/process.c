#include "base/process.h"

#include "base/interrupt.h"
#include "base/orphans.h"
#include "base/text.h"
#include "shared/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Open MPI's mpirun sleeps twice for a second while it ends its ranks. */
#define SIGKILL_AFTER_SECONDS 4.0

enum {
    LONGEST_LINE = 64 * 1024,
    STREAM_COUNT = 2,
    LONGEST_POLL_MS = 50,
    MOST_CAPTURED_LINES = 200,
};

/* Output and error are read apart, so that a line of one never lands inside a line of the other. */
struct stream {
    int descriptor;
    size_t length;
    char pending[LONGEST_LINE + 1];
};

struct child {
    pid_t pid;
    int status;
    struct stream streams[STREAM_COUNT];
    const struct process_watcher *watcher;
};

static int spawn(struct child *child, char *const *argv, char *const *environment)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int write_ends[STREAM_COUNT] = {-1, -1};
    int error = 0;
    sigset_t none;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < STREAM_COUNT; i++) {
        int ends[2] = {-1, -1};
        if (pipe2(ends, O_CLOEXEC) != 0)
            error = errno;
        child->streams[i].descriptor = ends[0];
        write_ends[i] = ends[1];
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO + i);
    }
    /* A group of its own keeps the terminal's Ctrl-C from it: mpirun, told twice, skips clean-up.
     */
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    if (error == 0)
        error = posix_spawnp(&child->pid, argv[0], &actions, &attributes, argv, environment);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        close(write_ends[i]);
    return error;
}

static void deliver(const struct child *child, char *line, size_t length)
{
    for (char *nul = memchr(line, '\0', length); nul;
         nul = memchr(nul, '\0', length - (size_t)(nul - line)))
        *nul = '?';
    line[length] = '\0';
    child->watcher->on_line(child->watcher->context, line);
}

static void close_stream(const struct child *child, struct stream *stream)
{
    if (stream->length > 0)
        deliver(child, stream->pending, stream->length);
    stream->length = 0;
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    stream->descriptor = -1;
}

static void read_stream(const struct child *child, struct stream *stream)
{
    ssize_t got =
        read(stream->descriptor, stream->pending + stream->length, LONGEST_LINE - stream->length);
    if (got <= 0) {
        close_stream(child, stream);
        return;
    }
    char *line = stream->pending;
    char *end = line + stream->length + got;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1)
        deliver(child, line, (size_t)(newline - line));
    stream->length = (size_t)(end - line);
    memmove(stream->pending, line, stream->length);
    if (stream->length == LONGEST_LINE) {
        deliver(child, stream->pending, stream->length);
        stream->length = 0;
    }
}

/* False when nothing came within the time. */
static bool read_output(struct child *child, int milliseconds)
{
    struct pollfd waits[STREAM_COUNT];
    for (int i = 0; i < STREAM_COUNT; i++)
        waits[i] = (struct pollfd){.fd = child->streams[i].descriptor, .events = POLLIN};
    /* With both streams closed, the exit is a moment away. */
    if (waits[0].fd < 0 && waits[1].fd < 0 && milliseconds > 1)
        milliseconds = 1;
    if (poll(waits, STREAM_COUNT, milliseconds) <= 0)
        return false;
    for (int i = 0; i < STREAM_COUNT; i++)
        if (waits[i].revents)
            read_stream(child, &child->streams[i]);
    return true;
}

static bool has_ended(struct child *child)
{
    return waitpid(child->pid, &child->status, WNOHANG) != 0;
}

/* False when it took SIGKILL. */
static bool terminate(struct child *child)
{
    const double deadline = clock_seconds() + SIGKILL_AFTER_SECONDS;
    kill(-child->pid, SIGTERM);
    kill(-child->pid, SIGCONT);
    while (!has_ended(child)) {
        if (clock_seconds() > deadline) {
            kill(-child->pid, SIGKILL);
            return false;
        }
        /* Any signal cuts mpirun's sleeps short, and this one is harmless to every program. */
        kill(child->pid, SIGCHLD);
        read_output(child, LONGEST_POLL_MS);
    }
    return true;
}

static struct process_end supervise(struct child *child)
{
    while (!has_ended(child)) {
        /* Read first: after we were suspended, the news that moves the deadline is waiting. */
        read_output(child, LONGEST_POLL_MS);
        bool interrupted = interrupt_is_pending();
        if (interrupted || clock_seconds() > child->watcher->deadline(child->watcher->context))
            return (struct process_end){.how = interrupted ? PROCESS_INTERRUPTED : PROCESS_OVERDUE,
                                        .ignored_sigterm = !terminate(child)};
    }
    if (WIFSIGNALED(child->status))
        return (struct process_end){.how = PROCESS_SIGNALLED, .code = WTERMSIG(child->status)};
    return (struct process_end){.how = PROCESS_EXITED, .code = WEXITSTATUS(child->status)};
}

struct process_end process_run(struct arena *arena, string_list command, char *const *environment,
                               const struct process_watcher *watcher)
{
    if (interrupt_is_pending())
        return (struct process_end){.how = PROCESS_INTERRUPTED};
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no exit status to read */

    struct child *child = arena_zeroed(arena, 1, sizeof *child);
    pid_list not_ours = orphans_adopt(arena);
    child->watcher = watcher;
    struct process_end end = {.how = PROCESS_NOT_STARTED,
                              .code = spawn(child, strings_to_argv(arena, command), environment)};
    if (end.code == 0) {
        end = supervise(child);
        orphans_end(arena, not_ours);
    }
    for (double until = clock_seconds() + 1; clock_seconds() < until && read_output(child, 0);)
        continue;
    for (int i = 0; i < STREAM_COUNT; i++)
        close_stream(child, &child->streams[i]);
    return end;
}

struct captured_output {
    struct arena *arena;
    string_list *lines;
    double deadline;
};

static void capture_line(void *context, const char *line)
{
    struct captured_output *capture = context;
    if (capture->lines->count < MOST_CAPTURED_LINES)
        LIST_ADD(capture->arena, *capture->lines, arena_copy(capture->arena, line));
}

static double capture_deadline(void *context)
{
    return ((const struct captured_output *)context)->deadline;
}

struct process_end process_capture(struct arena *arena, string_list command,
                                   char *const *environment, double seconds, string_list *output)
{
    struct captured_output capture = {
        .arena = arena, .lines = output, .deadline = clock_seconds() + seconds};
    struct process_watcher watcher = {
        .on_line = capture_line, .deadline = capture_deadline, .context = &capture};
    *output = (string_list){0};
    return process_run(arena, command, environment, &watcher);
}

bool process_succeeded(struct process_end end)
{
    return end.how == PROCESS_EXITED && end.code == 0;
}

const char *process_describe_end(struct arena *arena, struct process_end end)
{
    switch (end.how) {
    case PROCESS_EXITED:
        return arena_format(arena, "exited with status %d", end.code);
    case PROCESS_SIGNALLED:
        return arena_format(arena, "was ended by signal %d (%s)", end.code, strsignal(end.code));
    case PROCESS_NOT_STARTED:
        return arena_format(arena, "could not be run: %s", strerror(end.code));
    case PROCESS_OVERDUE:
        return "ran out of time";
    default:
        return "was interrupted";
    }
}
