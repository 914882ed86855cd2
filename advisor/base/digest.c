#include "base/digest.h"

#include "shared/base/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096,
    MOST_BLOCKS = 256,
};

static const char *spell(struct arena *arena, uint64_t hash)
{
    return arena_format(arena, "%0*" PRIx64, DIGEST_LENGTH, hash);
}

const char *digest_text(struct arena *arena, const char *text)
{
    return spell(arena, hash_bytes(HASH_START, text, strlen(text)));
}

const char *digest_file(struct arena *arena, const char *path)
{
    char block[BLOCK_BYTES];
    uint64_t hash = HASH_START;
    ssize_t got = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return "";
    for (int i = 0; i < MOST_BLOCKS && (got = read(descriptor, block, sizeof block)) > 0; i++)
        hash = hash_bytes(hash, block, (size_t)got);
    close(descriptor);
    return spell(arena, hash);
}
