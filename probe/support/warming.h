/*
 * The first touch of a page costs more than a message through it. MPI_Init mostly waits, so a
 * thread touches the buffers meanwhile.
 */
#pragma once

#include "support/buffer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

struct warming {
    struct buffer *send;
    struct buffer *receive;
    size_t bytes; /* of each; with 0, no thread is started */
    atomic_bool stopped;
    sem_t may_exit;
    pthread_t thread;
};

void warming_start(struct warming *warming);

/* Leaves the pages that it has not reached. The buffers may be used afterwards. */
void warming_stop(struct warming *warming);
