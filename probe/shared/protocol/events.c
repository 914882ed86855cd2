#include "shared/protocol/events.h"

#include "shared/base/hash.h"

#include <string.h>

/* No snprintf, as a signal handler seals its events too. */
void event_seal(const char *body, size_t bytes, char seal[EVENT_SEAL_BYTES + 1])
{
    const uint64_t hash = hash_bytes(HASH_START, body, bytes);
    const uint32_t sum = (uint32_t)(hash ^ hash >> 32);
    char *end = stpcpy(seal, EVENT_SEAL_START);

    for (int shift = 28; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[sum >> shift & 0xf];
    stpcpy(end, "\"}");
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
