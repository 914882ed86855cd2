#include "runtime/helper_thread.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pthread_t helper_thread_start(void *(*work)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0) {
        fprintf(stderr, "mpidoctor-probe: cannot start a thread: %s\n", strerror(error));
        exit(EXIT_FAILURE);
    }
    return thread;
}
