/* A cache entry: read, written again, listed, and made into advice for a job like its own. */
#include "fuzz.h"

#include "base/text.h"
#include "report/listing.h"
#include "report/notice.h"
#include "reuse/supersede.h"
#include "settings/env_format.h"

static void advise(struct query *query, const struct stored_results *results)
{
    struct arena *arena = query->arena;
    const struct advice advice = advice_derive(query, results->entries);
    string_list complaints = {0};

    advice_is_conclusive(query, &advice);
    notice_lines(arena, &advice, false);
    LIST_EACH (change, advice.changes)
        REQUIRE(variable_name_is_valid(change->name));
    env_format_for_eval(arena, env_format_find("sh"), advice.changes, &complaints);

    struct text_builder page;
    text_builder_open(&page);
    listing_print(query, results, page.out);
    text_builder_close(arena, &page);
    fuzz_require_json(listing_to_json(query, results));
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    static char *const environment[] = {NULL};
    static const struct requirements requirements = {0};
    struct entry entry;
    struct entry again;
    struct stored_results results = {0};

    (void)bytes;
    if (entry_from_json(arena, text, &entry) != ENTRY_READ)
        return;
    REQUIRE(entry_from_json(arena, entry_to_json(arena, &entry), &again) == ENTRY_READ);
    entry.path = again.path = "/cache/results/mpi/id.json";
    entry.now = again.now = entry.fingerprint;
    again.time -= 1;
    entry_replaces(&entry, &again);
    LIST_ADD(arena, results.entries, &entry);
    LIST_ADD(arena, results.entries, &again);

    for (enum caller caller = CALLER_ENV; caller <= CALLER_RUN; caller++)
        advise(&(struct query){.arena = arena,
                               .caller = caller,
                               .job = entry.job,
                               .requirements = &requirements,
                               .environment = environment,
                               .command = text_split(arena, "mpirun ./app", " "),
                               .time = entry.time + 1,
                               .lifetime = 1e6},
               &results);
}
