#pragma once

#include <pthread.h>

/* The thread takes no signals: they are the MPI library's business. Exits if it cannot start. */
pthread_t helper_thread_start(void *(*work)(void *), void *argument);
