#include "support/warming.h"

#include "support/helper_thread.h"

enum {
    SMALLEST_PAGE_BYTES = 4096
};

static void *touch_pages(void *argument)
{
    struct warming *warming = argument;

    for (size_t i = 0; i < warming->bytes && !warming->stopped; i += SMALLEST_PAGE_BYTES) {
        warming->send->host[i] = 0;
        warming->receive->host[i] = 0;
    }
    /* An ending thread calls madvise, whose code Open MPI and UCX rewrite during MPI_Init. */
    while (sem_wait(&warming->may_exit) != 0)
        continue;
    return NULL;
}

void warming_start(struct warming *warming)
{
    if (warming->bytes == 0)
        return;
    sem_init(&warming->may_exit, 0, 0);
    warming->thread = helper_thread_start(touch_pages, warming);
}

void warming_stop(struct warming *warming)
{
    if (warming->bytes == 0)
        return;
    warming->stopped = true;
    sem_post(&warming->may_exit);
    pthread_join(warming->thread, NULL);
    sem_destroy(&warming->may_exit);
}
