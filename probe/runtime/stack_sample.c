#include "runtime/stack_sample.h"

#include "shared/protocol/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_SIGNAL (SIGRTMAX - 4)

enum {
    MOST_FRAMES = 64,
    LOOKS = 5,
    ANSWER_LOOKS = 40,
    LOOK_EVERY_US = 5000,
};

/* A signal handler has no argument to carry this. */
static struct {
    pthread_t thread;
    uintptr_t mpi_code_start;
    uintptr_t mpi_code_end;
    atomic_bool answered;
    atomic_bool in_mpi;
} sample;

static int find_mpi_code(struct dl_phdr_info *object, size_t size, void *function)
{
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        const uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && (uintptr_t)function - start < part->p_memsz) {
            sample.mpi_code_start = start;
            sample.mpi_code_end = start + part->p_memsz;
        }
    }
    return 0;
}

static void look_at_own_stack(int signal_number)
{
    const int saved = errno;
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    bool in_mpi = sample.mpi_code_end == 0; /* linked statically, so there is no telling */

    (void)signal_number;
    for (int i = 0; i < count; i++)
        in_mpi |= (uintptr_t)frames[i] >= sample.mpi_code_start &&
                  (uintptr_t)frames[i] < sample.mpi_code_end;
    sample.in_mpi = in_mpi;
    sample.answered = true;
    errno = saved;
}

void stack_sample_prepare(void)
{
    void *frame = NULL;
    backtrace(&frame, 1); /* its first call loads a library, which a signal handler must not */
    sample.thread = pthread_self();
    dl_iterate_phdr(find_mpi_code, dlsym(RTLD_DEFAULT, "PMPI_Init"));
}

static bool is_running(void)
{
    char text[128] = "";
    const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    return !name_end || strncmp(name_end, ") R", 3) == 0;
}

const char *stack_sample_main_thread(void)
{
    bool running = false;
    for (int i = 0; i < LOOKS && !running; i++) {
        usleep(LOOK_EVERY_US);
        running = is_running();
    }

    sample.answered = false;
    sigaction(SAMPLE_SIGNAL,
              &(struct sigaction){.sa_handler = look_at_own_stack, .sa_flags = SA_RESTART}, NULL);
    pthread_kill(sample.thread, SAMPLE_SIGNAL);
    for (int i = 0; i < ANSWER_LOOKS && !sample.answered; i++)
        usleep(LOOK_EVERY_US);

    /* One that runs and has not answered is only short of a core. */
    if (sample.answered ? !sample.in_mpi : !running)
        return STATE_OUTSIDE;
    return running ? STATE_POLLING : STATE_ASLEEP;
}
