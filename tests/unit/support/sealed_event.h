#pragma once

#include "base/arena.h"
#include "shared/protocol/events.h"

#include <string.h>

/* `body` is an event up to its checksum, in which ' stands for ". It is changed. */
static inline const char *sealed_event(struct arena *arena, char *body)
{
    char seal[EVENT_SEAL_BYTES + 1];

    for (char *quote = body; (quote = strchr(quote, '\''));)
        *quote = '"';
    event_seal(body, strlen(body), seal);
    return arena_format(arena, "%s%s", body, seal);
}
