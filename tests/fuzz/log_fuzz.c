/* A job's log, through `explain`. How the log is cut into reads must make no difference. */
#include "fuzz.h"

#include "base/text.h"
#include "explain/explain.h"

#include <string.h>

static const char *explain_in_pieces(struct arena *arena, const char *text, size_t bytes,
                                     size_t piece)
{
    struct explainer *explainer = explain_begin(arena, fuzz_db());
    for (size_t fed = 0; fed < bytes; fed += piece)
        explain_feed(explainer, text + fed, piece < bytes - fed ? piece : bytes - fed);
    const struct explanation explanation = explain_finish(explainer, NULL);

    struct text_builder page;
    text_builder_open(&page);
    explanation_print(arena, &explanation, page.out);
    text_builder_close(arena, &page);
    return explanation_to_json(arena, &explanation);
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    const char *whole = explain_in_pieces(arena, text, bytes, bytes);
    fuzz_require_json(whole);
    if (bytes % 4 == 0)
        REQUIRE(text_equal(whole, explain_in_pieces(arena, text, bytes, 7)));
    if (bytes % 16 != 1)
        return;

    /* Across the place where the reader's window slides. */
    const size_t padding = 120 * 1024;
    char *padded = memset(arena_zeroed(arena, padding + 8192 + bytes, 1), '\n', padding);
    size_t length = padding - 8192;
    for (; length < padding + 8192; length += bytes)
        memcpy(padded + length, text, bytes);
    fuzz_require_json(explain_in_pieces(arena, padded, length, length));
}
