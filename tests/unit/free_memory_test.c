/* How much memory a job may still take, read from an invented /proc and /sys. */
#include "unit.h"

#include "base/files.h"
#include "data/free_memory.h"

#define V2 "sys/fs/cgroup/job/"
#define V1 "sys/fs/cgroup/memory/job/"

/* `files` has paths and their contents in turn, and ends with NULL. */
static size_t free_with(struct arena *arena, const char *const *files)
{
    char root[] = "/tmp/mpidoctor-test-XXXXXX";

    assert_non_null(mkdtemp(root));
    for (; *files; files += 2) {
        const char *path = arena_format(arena, "%s/%s", root, files[0]);
        assert_null(directory_make_with_parents(arena, path_directory(arena, path)));
        assert_null(file_replace(arena, path, files[1], strlen(files[1])));
    }
    const size_t bytes = free_memory_bytes(root);
    directory_remove_with_contents(root);
    return bytes;
}

#define FREE_WITH(...) \
    free_with(*state, (const char *[]){"proc/meminfo", "MemAvailable:  10 kB\n", __VA_ARGS__, NULL})

static void without_a_limit_the_host_decides(void **state)
{
    assert_int_equal(FREE_WITH("proc/self/cgroup", "0::/job\n", V2 "memory.max", "max\n",
                               V2 "memory.current", "700\n"),
                     10240);
}

static void what_the_group_uses_is_not_free_but_its_page_cache_is(void **state)
{
    assert_int_equal(FREE_WITH("proc/self/cgroup", "0::/job\n", V2 "memory.max", "1000\n",
                               V2 "memory.current", "700\n", V2 "memory.stat",
                               "anon 600\ninactive_file 60\nactive_file 40\n"),
                     400);
    assert_int_equal(FREE_WITH("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n",
                               V1 "memory.limit_in_bytes", "1000\n", V1 "memory.usage_in_bytes",
                               "700\n", V1 "memory.stat", "cache 1\ntotal_inactive_file 50\n"),
                     350);
}

static void the_tightest_ancestor_decides(void **state)
{
    assert_int_equal(FREE_WITH("proc/self/cgroup", "0::/job/step\n", V2 "step/memory.max", "900\n",
                               V2 "memory.max", "1000\n", V2 "memory.current", "1200\n"),
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(without_a_limit_the_host_decides),
        TEST(what_the_group_uses_is_not_free_but_its_page_cache_is),
        TEST(the_tightest_ancestor_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
