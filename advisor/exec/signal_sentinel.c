#include "exec/signal_sentinel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    WAIT_MS = 100
};

static _Noreturn void report_signals(const sigset_t *signals, int outlet, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Or pkill would hit us both, and the command would get nothing. */
    prctl(PR_SET_NAME, "witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        close(standard);
    while (getppid() == parent) {
        const int number = sigwaitinfo(signals, NULL);
        if (number > 0 && write(outlet, &number, sizeof number) < 0)
            break;
    }
    _exit(0);
}

int signal_sentinel_start(const sigset_t *signals)
{
    const pid_t parent = getpid();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    if (fork() == 0)
        report_signals(signals, ends[1], parent);
    close(ends[1]);
    return ends[0];
}

bool signal_sentinel_confirms(int sentinel, int signal_number)
{
    int number = 0;
    while (number != signal_number &&
           poll(&(struct pollfd){.fd = sentinel, .events = POLLIN}, 1, WAIT_MS) > 0)
        if (read(sentinel, &number, sizeof number) <= 0)
            break;
    return number == signal_number;
}
