#include "explain/samples.h"

#include "base/text.h"
#include "explain/explain.h"

#include <string.h>

static suspect_list findings_in(struct arena *arena, const struct db *db, const char *log)
{
    struct explainer *explainer = explain_begin(arena, db);
    explain_feed(explainer, log, strlen(log));
    return explain_finish(explainer, NULL).findings;
}

static const struct suspect *finding_of(suspect_list findings, const struct rule *rule)
{
    LIST_EACH (suspect, findings)
        if ((*suspect)->rule == rule)
            return *suspect;
    return NULL;
}

error_text sample_problem(struct arena *arena, const struct db *db, const struct rule *rule,
                          size_t signature, const char *log)
{
    struct arena scratch = {0};
    const suspect_list findings = findings_in(&scratch, db, log);
    const struct suspect *own = finding_of(findings, rule);
    const struct suspect *first = findings.count > 0 ? findings.items[0] : NULL;
    error_text problem = NULL;

    if (!first)
        problem = "names no fault";
    else if (!own || !(own == first || own->tied_with == first || own->echo_of))
        problem = arena_format(arena, "names %s instead", first->rule->id);
    else if (!own->tally->signatures[signature].first.text)
        problem = "names this fault only by another signature";
    arena_free(&scratch);
    return problem;
}

static bool names_fault(const struct db *db, const struct rule *rule, const char *log)
{
    struct arena scratch = {0};
    const bool named = finding_of(findings_in(&scratch, db, log), rule) != NULL;
    arena_free(&scratch);
    return named;
}

string_list samples_check(struct arena *arena, const struct db *db, const struct rule *rule)
{
    string_list problems = {0};
    for (size_t i = 0; i < rule->log.signatures.count; i++) {
        const struct log_signature *signature = &rule->log.signatures.items[i];
        const char *field = arena_format(arena, "%s: field \"log.signatures[%zu]", rule->path, i);
        error_text problem =
            sample_problem(arena, db, rule, i, text_join(arena, signature->sample, "\n"));
        if (problem)
            LIST_ADD(arena, problems, arena_format(arena, "%s.sample\" %s", field, problem));
        if (names_fault(db, rule, text_join(arena, signature->near_miss, "\n")))
            LIST_ADD(arena, problems,
                     arena_format(arena, "%s.near_miss\" names this fault", field));
    }
    return problems;
}
