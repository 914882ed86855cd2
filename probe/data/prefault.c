#include "data/prefault.h"

#include "runtime/helper_thread.h"

enum {
    SMALLEST_PAGE_BYTES = 4096
};

static void *touch_pages(void *argument)
{
    struct prefault *prefault = argument;

    for (size_t i = 0; i < prefault->bytes && !prefault->stopped; i += SMALLEST_PAGE_BYTES) {
        prefault->send->host[i] = 0;
        prefault->receive->host[i] = 0;
    }
    /* An ending thread calls madvise, whose code Open MPI and UCX rewrite during MPI_Init. */
    while (sem_wait(&prefault->may_exit) != 0)
        continue;
    return NULL;
}

void prefault_start(struct prefault *prefault)
{
    if (prefault->bytes == 0)
        return;
    sem_init(&prefault->may_exit, 0, 0);
    prefault->thread = helper_thread_start(touch_pages, prefault);
}

void prefault_stop(struct prefault *prefault)
{
    if (prefault->bytes == 0)
        return;
    prefault->stopped = true;
    sem_post(&prefault->may_exit);
    pthread_join(prefault->thread, NULL);
    sem_destroy(&prefault->may_exit);
}
