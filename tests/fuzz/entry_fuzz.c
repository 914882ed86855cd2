/* A cache entry: read, written again, listed, and made into advice for a job like its own. */
#include "fuzz.h"

#include "base/text.h"
#include "settings/env_format.h"
#include "store/listing.h"
#include "store/notice.h"
#include "store/succession.h"

static void advise(struct question *question, const struct shelf *shelf)
{
    struct arena *arena = question->arena;
    const struct advice advice = advice_derive(question, shelf->entries);
    string_list complaints = {0};

    advice_is_conclusive(question, &advice);
    notice_lines(arena, &advice, false);
    LIST_EACH (change, advice.changes)
        REQUIRE(variable_name_is_valid(change->name));
    env_format_for_eval(arena, env_format_find("sh"), advice.changes, &complaints);

    struct draft page;
    draft_open(&page);
    listing_print(question, shelf, page.out);
    draft_close(arena, &page);
    fuzz_require_json(listing_to_json(question, shelf));
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    static char *const environment[] = {NULL};
    static const struct demands demands = {0};
    struct entry entry;
    struct entry again;
    struct shelf shelf = {0};

    (void)bytes;
    if (entry_from_json(arena, text, &entry) != ENTRY_READ)
        return;
    REQUIRE(entry_from_json(arena, entry_to_json(arena, &entry), &again) == ENTRY_READ);
    entry.path = again.path = "/cache/results/mpi/id.json";
    entry.now = again.now = entry.fingerprint;
    again.time -= 1;
    entry_replaces(&entry, &again);
    LIST_ADD(arena, shelf.entries, &entry);
    LIST_ADD(arena, shelf.entries, &again);

    for (enum asker asker = ASKER_ENV; asker <= ASKER_RUN; asker++)
        advise(&(struct question){.arena = arena,
                                  .asker = asker,
                                  .job = entry.job,
                                  .demands = &demands,
                                  .environment = environment,
                                  .command = text_split(arena, "mpirun ./app", " "),
                                  .time = entry.time + 1,
                                  .lifetime = 1e6},
               &shelf);
}
