#include "exec/exec.h"

#include "base/console.h"
#include "base/text.h"
#include "exec/signal_sentinel.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_LOST = 1,
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,
};

int exec_in_place(struct arena *arena, string_list command, char *const *environment)
{
    char **argv = strings_to_argv(arena, command);
    execvpe(argv[0], argv, environment);
    const int error = errno;
    console_error("cannot run %s: %s", text_printable(arena, argv[0], 200), strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

/* Those of job control act on us, as they do on the command, through the process group. */
static sigset_t signals_to_pass_on(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    sigdelset(&signals, SIGCONT);
    return signals;
}

static int await_end(pid_t command, const sigset_t *signals)
{
    const int sentinel = signal_sentinel_start(signals);
    int status = 0;

    while (waitpid(command, &status, WNOHANG) == 0) {
        const int number = sigwaitinfo(signals, NULL);
        if (number <= 0 || number == SIGCHLD)
            continue;
        /* mpirun skips its clean-up when told twice, and a job may write two checkpoints. */
        if (!signal_sentinel_confirms(sentinel, number) || getpgid(command) != getpgrp())
            kill(command, number);
    }
    close(sentinel);
    return status;
}

static int die_alike(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* A core of ours would take the place of the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return SIGNALLED + number;
}

static bool has_failed(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status) != 0;
    return WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE;
}

int exec_command(struct arena *arena, string_list command, char *const *environment,
                 const struct listener *listener)
{
    const sigset_t signals = signals_to_pass_on();
    sigset_t original;
    struct relay relay;

    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no exit status to read */
    sigprocmask(SIG_BLOCK, &signals, &original);
    const bool relayed = relay_start(&relay, listener);
    const pid_t child = relayed ? fork() : -1;

    /* With no process to spare, the command matters more than its explanation. */
    if (child < 0) {
        sigprocmask(SIG_SETMASK, &original, NULL);
        return exec_in_place(arena, command, environment);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM); /* SIGKILL cannot be passed on */
        relay_connect(&relay);
        sigprocmask(SIG_SETMASK, &original, NULL);
        _exit(exec_in_place(arena, command, environment));
    }
    relay_release(&relay);
    const int status = await_end(child, &signals);
    /* What was meant for the command has had its effect. From here on, a signal is for us. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &original, NULL);
    const bool delivered = relay_finish(&relay, has_failed(status));
    if (WIFSIGNALED(status))
        return die_alike(WTERMSIG(status));
    /* Writing to us, the command could not see the full disk. */
    return WEXITSTATUS(status) == 0 && !delivered ? OUTPUT_LOST : WEXITSTATUS(status);
}
