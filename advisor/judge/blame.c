#include "judge/blame.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(const struct failure_event *) report_list;

int blame_rank_of(const struct process *process)
{
    return process->rank >= 0 ? process->rank : process->launch_rank;
}

const char *blame_name_of(struct arena *arena, const struct process *process)
{
    const char *host = process->host ? process->host : "an unknown host";
    const int rank = blame_rank_of(process);
    return rank < 0 ? arena_format(arena, "A process on %s", host)
                    : arena_format(arena, "Rank %d on %s", rank, host);
}

void blame_add(struct arena *arena, struct evidence *evidence, const struct process *process)
{
    if (blame_rank_of(process) >= 0)
        LIST_ADD(arena, evidence->ranks, blame_rank_of(process));
    if (process->host)
        LIST_ADD(arena, evidence->hosts, process->host);
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort_ranks(rank_list ranks)
{
    if (ranks.count > 0)
        qsort(ranks.items, ranks.count, sizeof(int), compare_ranks);
}

void blame_tidy(struct evidence *evidence)
{
    sort_ranks(evidence->ranks);
    sort_ranks(evidence->waiting_ranks);
    strings_sort_unique(&evidence->hosts);
}

/* A crash makes errors elsewhere, an error makes wrong data, and any of them makes others wait. */
static int directness(enum symptom symptom)
{
    static const int order[SYMPTOM_COUNT] = {
        [SYMPTOM_CRASH] = 3, [SYMPTOM_ERROR] = 2, [SYMPTOM_WRONG_DATA] = 1, [SYMPTOM_HANG] = 0};
    return order[symptom];
}

static struct evidence evidence_at(const struct transcript *transcript,
                                   struct step_position position, enum symptom symptom)
{
    return (struct evidence){.symptom = symptom,
                             .variant = position.variant,
                             .bytes = position.unit ? position.bytes : 0,
                             .unit = position.unit,
                             .output = transcript->other_output};
}

static struct evidence weigh_step(const struct transcript *transcript, report_list reports)
{
    struct arena *arena = transcript->arena;
    const struct failure_event *most_direct = reports.items[0];
    LIST_EACH (report, reports) {
        int lead = directness((*report)->symptom) - directness(most_direct->symptom);
        if (lead > 0 || (lead == 0 && (*report)->process->rank < most_direct->process->rank))
            most_direct = *report;
    }

    struct evidence evidence = evidence_at(transcript, most_direct->position, most_direct->symptom);
    if (evidence.symptom != SYMPTOM_HANG) {
        LIST_EACH (report, reports)
            if ((*report)->symptom == evidence.symptom)
                blame_add(arena, &evidence, (*report)->process);
        const char *what = most_direct->signal > 0
                               ? arena_format(arena, "signal %d (%s)", most_direct->signal,
                                              strsignal(most_direct->signal))
                               : most_direct->detail;
        evidence.detail = arena_format(arena, "%s: %s", blame_name_of(arena, most_direct->process),
                                       what ? what : "no detail");
    }
    blame_tidy(&evidence);
    return evidence;
}

static int by_round(const void *left, const void *right)
{
    size_t a = (*(const struct failure_event *const *)left)->position.round;
    size_t b = (*(const struct failure_event *const *)right)->position.round;
    return (a > b) - (a < b);
}

void blame_reported_failures(const struct transcript *transcript, size_t item,
                             struct outcome *outcome)
{
    report_list reports = {0};
    LIST_EACH (report, transcript->failures)
        if (report->position.item == item)
            LIST_ADD(transcript->arena, reports, report);
    if (reports.count == 0)
        return;
    qsort(reports.items, reports.count, sizeof *reports.items, by_round);

    for (size_t first = 0, end = 0; first < reports.count; first = end) {
        while (end < reports.count && by_round(&reports.items[first], &reports.items[end]) == 0)
            end++;
        struct evidence evidence = weigh_step(
            transcript, (report_list){.items = reports.items + first, .count = end - first});
        LIST_ADD(transcript->arena, outcome->failures, evidence);
        /* Only wrong data lets the probe go on; what follows anything else is its echo. */
        if (evidence.symptom != SYMPTOM_WRONG_DATA)
            return;
    }
}

struct evidence blame_unreported_end(const struct transcript *transcript, size_t item,
                                     enum symptom symptom, const char *detail)
{
    struct step_position furthest = {0};
    LIST_EACH (process, transcript->processes)
        if ((*process)->last_step.item == item && (*process)->last_step.round > furthest.round)
            furthest = (*process)->last_step;
    struct evidence evidence = evidence_at(transcript, furthest, symptom);
    evidence.detail = detail;
    return evidence;
}

void evidence_take_links(struct arena *arena, struct evidence *evidence,
                         const struct link_map *links)
{
    evidence->links = links;
    evidence->detail = link_map_describe(arena, links);
    evidence->hosts = link_map_blamed(arena, links);
    evidence->ranks = evidence->waiting_ranks = (rank_list){0};
}
