#include "exec/relay.h"

#include "base/console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 * 1024
};

struct stream {
    int from;
    int to;
    int error;   /* of the first write that lost output */
    size_t held; /* the start of a line that has gone out, and that the listener has yet to hear */
    char block[BLOCK_BYTES];
};

static int write_all(int descriptor, const char *bytes, size_t count)
{
    while (count > 0) {
        ssize_t written = write(descriptor, bytes, count);
        if (written < 0 && errno != EAGAIN)
            return errno;
        if (written < 0) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
            continue;
        }
        bytes += written;
        count -= (size_t)written;
    }
    return 0;
}

static void let_hear(struct stream *stream, size_t count, const struct listener *listener)
{
    if (listener && count > 0)
        listener->on_output(listener->context, stream->block, count);
    stream->held -= count;
    memmove(stream->block, stream->block + count, stream->held);
}

/* Returns how much it copied. Once nobody reads us, closing our end tells the command so. */
static ssize_t copy_some(struct stream *stream, const struct listener *listener)
{
    char *news = stream->block + stream->held;
    ssize_t got = read(stream->from, news, BLOCK_BYTES - stream->held);
    const int error = got > 0 ? write_all(stream->to, news, (size_t)got) : 0;

    if (error != 0 && error != EPIPE && stream->error == 0) {
        stream->error = error;
        console_error("the command's output is being lost: %s", strerror(error));
    }
    if (got <= 0 || error == EPIPE) {
        close(stream->from);
        stream->from = -1;
        return 0;
    }
    const char *newline = memrchr(news, '\n', (size_t)got);
    stream->held += (size_t)got;
    if (newline || stream->held == BLOCK_BYTES)
        let_hear(stream, newline ? (size_t)(newline - stream->block) + 1 : BLOCK_BYTES, listener);
    return got;
}

/* Only what is there now: something that the command left behind may go on writing. */
static void conclude(struct stream *streams, int control, const struct listener *listener)
{
    char failed = 0;
    bool told = read(control, &failed, 1) == 1;

    for (struct stream *stream = streams; stream < streams + RELAY_STREAMS; stream++) {
        int waiting = 0;
        ioctl(stream->from, FIONREAD, &waiting);
        while (waiting > 0 && stream->from >= 0)
            waiting -= (int)copy_some(stream, listener);
        if (stream->held > 0) {
            let_hear(stream, stream->held, listener);
            listener->on_output(listener->context, "\n", 1);
        }
    }
    if (told && failed)
        listener->on_failure(listener->context);
    send(control, &(bool){streams[0].error || streams[1].error}, 1, MSG_NOSIGNAL);
    close(control);
}

static _Noreturn void serve(const int *outlets, int control, const struct listener *listener)
{
    struct stream streams[RELAY_STREAMS] = {{.from = outlets[0], .to = STDOUT_FILENO},
                                            {.from = outlets[1], .to = STDERR_FILENO}};
    close(STDIN_FILENO);
    while (control >= 0 || streams[0].from >= 0 || streams[1].from >= 0) {
        struct pollfd waits[] = {{.fd = streams[0].from, .events = POLLIN},
                                 {.fd = streams[1].from, .events = POLLIN},
                                 {.fd = control, .events = POLLIN}};
        poll(waits, RELAY_STREAMS + 1, -1);
        for (int i = 0; i < RELAY_STREAMS; i++)
            if (waits[i].revents)
                copy_some(&streams[i], control >= 0 ? listener : NULL);
        if (waits[RELAY_STREAMS].revents) {
            conclude(streams, control, listener);
            control = -1;
        }
    }
    _exit(0);
}

static bool share_a_file(void)
{
    struct stat output;
    struct stat error;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &error) == 0 &&
           output.st_dev == error.st_dev && output.st_ino == error.st_ino;
}

/* A terminal stays the command's own output. Streams that meet in one file share a pipe, in order.
 */
static bool open_pipes(struct relay *relay, int *outlets)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    outlets[1] = ends[0];
    relay->inlets[1] = ends[1];
    if (isatty(STDOUT_FILENO))
        return true;
    if (share_a_file())
        return (relay->inlets[0] = fcntl(ends[1], F_DUPFD_CLOEXEC, 0)) >= 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    outlets[0] = ends[0];
    relay->inlets[0] = ends[1];
    return true;
}

bool relay_start(struct relay *relay, const struct listener *listener)
{
    int outlets[RELAY_STREAMS] = {-1, -1};
    int control[2];

    *relay = (struct relay){.inlets = {-1, -1}};
    /* A pipe would take the number of a stream that is closed. */
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            return false;
    if (!open_pipes(relay, outlets) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0)
        return false;

    const pid_t pid = fork();
    if (pid == 0) {
        relay_release(relay);
        close(control[0]);
        serve(outlets, control[1], listener);
    }
    close(outlets[0]);
    close(outlets[1]);
    close(control[1]);
    relay->control = control[0];
    return pid > 0;
}

void relay_connect(const struct relay *relay)
{
    for (int i = 0; i < RELAY_STREAMS; i++)
        if (relay->inlets[i] >= 0)
            dup2(relay->inlets[i], STDOUT_FILENO + i);
}

void relay_release(const struct relay *relay)
{
    close(relay->inlets[0]);
    close(relay->inlets[1]);
}

bool relay_finish(const struct relay *relay, bool failed)
{
    char lost = 0;
    if (send(relay->control, &(char){(char)failed}, 1, MSG_NOSIGNAL) == 1)
        recv(relay->control, &lost, 1, 0);
    close(relay->control);
    return !lost;
}
