#include "shared/protocol/events.h"

#include "shared/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void event_seal(const char *body, size_t bytes, char seal[EVENT_SEAL_BYTES + 1])
{
    uint64_t hash = hash_bytes(HASH_START, body, bytes);
    snprintf(seal, EVENT_SEAL_BYTES + 1, EVENT_SEAL_START "%08" PRIx32 "\"}",
             (uint32_t)(hash ^ hash >> 32));
}

const char *symptom_name(enum symptom symptom)
{
    static const char *const names[SYMPTOM_COUNT] = {
        [SYMPTOM_WRONG_DATA] = "wrong-data",
        [SYMPTOM_ERROR] = "error",
        [SYMPTOM_CRASH] = "crash",
        [SYMPTOM_HANG] = "hang",
    };
    return names[symptom];
}

enum symptom symptom_from_name(const char *name)
{
    enum symptom symptom = 0;
    while (symptom < SYMPTOM_COUNT && strcmp(name, symptom_name(symptom)) != 0)
        symptom++;
    return symptom;
}
