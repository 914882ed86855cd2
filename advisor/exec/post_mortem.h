/* Listens to a command's output, and explains it if the command fails. */
#pragma once

#include "exec/relay.h"
#include "store/entry.h"

/* `entry` is the result that the job relied on, or NULL. */
struct listener post_mortem_listener(struct arena *arena, const struct entry *entry);
