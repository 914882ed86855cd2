#include "base/orphans.h"

#include "base/files.h"
#include "shared/base/clock.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGKILL_AFTER_SECONDS 0.5
/* A process stuck in a driver survives SIGKILL, and must not hold us. */
#define GIVE_UP_AFTER_SECONDS 5.0

static pid_t parent_in(const char *stat_path)
{
    char start[512] = "";
    FILE *file = fopen(stat_path, "re");
    if (!file)
        return 0;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    /* "PID (NAME) STATE PARENT ...", and the name may hold anything. */
    const char *name_end = memrchr(start, ')', length);
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool is_listed(pid_list pids, pid_t pid)
{
    LIST_EACH (each, pids)
        if (*each == pid)
            return true;
    return false;
}

static pid_list children_other_than(struct arena *arena, pid_list spared)
{
    pid_list children = {0};
    siginfo_t unused;
    if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0)
        return children;

    struct arena scratch = {0};
    string_list paths = directory_glob(&scratch, "/proc", "[0-9]*/stat");
    LIST_EACH (path, paths) {
        pid_t pid = (pid_t)strtol(*path + strlen("/proc/"), NULL, 10);
        if (parent_in(*path) == getpid() && !is_listed(spared, pid))
            LIST_ADD(arena, children, pid);
    }
    arena_free(&scratch);
    return children;
}

pid_list orphans_adopt(struct arena *arena)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return children_other_than(arena, (pid_list){0});
}

void orphans_end(struct arena *arena, pid_list spared)
{
    const double start = clock_seconds();
    pid_list asked = {0};

    while (clock_seconds() - start < GIVE_UP_AFTER_SECONDS) {
        pid_list children = children_other_than(arena, spared);
        if (children.count == 0)
            return;
        LIST_EACH (child, children) {
            if (waitpid(*child, NULL, WNOHANG) == *child)
                continue;
            if (clock_seconds() - start > SIGKILL_AFTER_SECONDS) {
                kill(*child, SIGKILL);
            } else if (!is_listed(asked, *child)) {
                kill(*child, SIGTERM);
                LIST_ADD(arena, asked, *child);
            }
        }
        usleep(5000);
    }
}
