/* Sets of ranks and of hosts, whose size no log can push past a limit. */
#pragma once

#include "rules/regex.h"

#include <stdint.h>

enum {
    MOST_RANKS = 1 << 20,
    MOST_HOSTS = 1 << 14,
};

struct number_set {
    uint64_t *bits;
    size_t capacity;
    size_t count;
    bool overflowed; /* there were more than it holds */
};

/* Gives each host a number, so that all findings share one copy of its name. */
struct host_table {
    string_list names;
    uint16_t slots[2 * MOST_HOSTS]; /* a name's number plus 1 */
};

void number_set_add(struct arena *arena, struct number_set *set, size_t number);

/* The least member from `number` on; SIZE_MAX when there is none. */
size_t number_set_next(const struct number_set *set, size_t number);

/* Such as "0-511, 600 and 3 more". */
const char *number_set_describe(struct arena *arena, const struct number_set *set);

void hosts_add(struct arena *arena, struct host_table *table, struct number_set *set,
               struct span name);

/* The first `most` that were seen, sorted. */
string_list hosts_names(struct arena *arena, const struct host_table *table,
                        const struct number_set *set, size_t most);
