/* Short names for long texts. They tell things apart, and are no defence against an adversary. */
#pragma once

#include "base/arena.h"

enum {
    DIGEST_LENGTH = 16
};

const char *digest_text(struct arena *arena, const char *text);

/* A small file's contents; "" when it cannot be read. For /proc and /sys too, which give no size.
 */
const char *digest_file(struct arena *arena, const char *path);
