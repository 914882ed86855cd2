/* Stands in for libFuzzer: runs a target once on each file that is named. */
#include "fuzz.h"

#include "base/files.h"
#include "shared/base/units.h"

int main(int argc, char **argv)
{
    struct arena arena = {0};
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        char *text = NULL;
        size_t bytes = 0;
        fprintf(stderr, "%s\n", argv[i]);
        REQUIRE(file_read(&arena, argv[i], 16 * MIB, &text, &bytes) == NULL);
        LLVMFuzzerTestOneInput((const uint8_t *)text, bytes);
    }
    arena_free(&arena);
    return 0;
}
