/* Slurm's short form for many hosts, as in "node[01-16,20],login1". */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define MOST_HOSTS 100000
#define LONGEST_HOST_NAME 255
#define MOST_BRACKETS 8 /* in one name; each makes all its names anew */

error_text hostlist_expand(struct arena *arena, const char *text, string_list *hosts);

/* Neighbours in the list whose numbers follow each other become ranges. */
const char *hostlist_compress(struct arena *arena, string_list hosts);

/* Whether it may go on a launcher's command line as one host. */
bool host_name_is_valid(const char *name);
bool host_is_address(const char *name);

/* Without its domain. An address stays whole. */
const char *host_short_name(struct arena *arena, const char *name);

/* This host's short name. */
const char *host_own_name(struct arena *arena);
