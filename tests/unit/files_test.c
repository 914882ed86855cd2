/* Writing results to what is no plain file. */
#include "unit.h"

#include "base/files.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    BYTES = 1 << 20
};

static _Noreturn void read_late(int descriptor)
{
    char block[4096];
    ssize_t total = 0;
    usleep(50000);
    for (ssize_t got; (got = read(descriptor, block, sizeof block)) > 0;)
        total += got;
    _exit(total != BYTES);
}

static void slow_reader_of_a_pipe_gets_all(void **state)
{
    int ends[2];
    int status = 0;

    assert_int_equal(pipe(ends), 0);
    const pid_t reader = fork();
    if (reader == 0) {
        close(ends[1]);
        read_late(ends[0]);
    }
    error_text error = file_replace(*state, arena_format(*state, "/dev/fd/%d", ends[1]),
                                    arena_zeroed(*state, BYTES, 1), BYTES);
    close(ends[0]);
    close(ends[1]);
    assert_int_equal(waitpid(reader, &status, 0), reader);
    assert_null(error);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(slow_reader_of_a_pipe_gets_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
