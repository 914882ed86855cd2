/* Running `explain` on text, for the tests of the engine and of the database. */
#pragma once

#include "unit.h"

#include "base/text.h"
#include "explain/explain.h"

static inline struct explanation explained(struct arena *arena, const struct db *db,
                                           const char *log)
{
    struct explainer *explainer = explain_begin(arena, db);
    explain_feed(explainer, log, strlen(log));
    return explain_finish(explainer, NULL);
}

/* As "a? b? c<a d!": ids in order, with ? on a tie, < before an echo's cause, ! on a warning. */
static inline const char *outline(struct arena *arena, struct explanation explanation)
{
    string_list words = {0};
    LIST_EACH (each, explanation.findings) {
        const struct suspect *suspect = *each;
        LIST_ADD(arena, words,
                 arena_format(arena, "%s%s%s%s%s", suspect->rule->id, suspect->tied_with ? "?" : "",
                              text_equal(suspect_role(suspect), "warning") ? "!" : "",
                              suspect->echo_of ? "<" : "",
                              suspect->echo_of ? suspect->echo_of->rule->id : ""));
    }
    return text_join(arena, words, " ");
}
