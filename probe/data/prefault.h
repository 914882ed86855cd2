/*
 * The first touch of a page costs more than a message through it. MPI_Init mostly waits, so a
 * thread touches the buffers meanwhile.
 */
#pragma once

#include "data/buffer.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

struct prefault {
    struct buffer *send;
    struct buffer *receive;
    size_t bytes; /* of each; with 0, no thread is started */
    atomic_bool stopped;
    sem_t may_exit;
    pthread_t thread;
};

void prefault_start(struct prefault *prefault);

/* Leaves the pages that it has not reached. The buffers may be used afterwards. */
void prefault_stop(struct prefault *prefault);
