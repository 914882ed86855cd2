/* Names, numbered from 1 as they are added. Letter case does not count. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* A trie, so that a look-up takes no longer among many names. */
struct name_set {
    struct name_node *first;
    size_t count;
};

/* Returns the name's number, whether it is new or not; 0 for an empty name. */
size_t name_set_add(struct arena *arena, struct name_set *set, const char *name);

/* The number of the longest name that is a whole word at `text` and longer than `*length`; or 0. */
size_t name_set_longest_at(const struct name_set *set, const char *text, size_t *length);

/* Whether some name starts with `length` bytes of `text`, and then a digit. */
bool name_set_has_stem(const struct name_set *set, const char *text, size_t length);
