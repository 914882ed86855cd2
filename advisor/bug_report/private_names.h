/* Which words of a record are the names of hosts, domains and users. */
#pragma once

#include "bug_report/anonymize.h"
#include "bug_report/name_set.h"

struct private_names {
    struct arena *arena;
    struct name_set hosts; /* without their domains */
    struct name_set domains;
    struct name_set users;
};

struct private_names private_names_in(struct arena *arena, const cJSON *record,
                                      const struct identity *identity);

/* What replaces the first `*length` bytes of `text`; NULL when no name starts there. */
const char *private_name_at(const struct private_names *names, const char *text, size_t *length);
