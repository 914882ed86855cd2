#include "measure/network.h"

#include "base/text.h"
#include "measure/blame.h"
#include "measure/launch.h"
#include "measure/pairs.h"
#include "measure/world.h"

#include <string.h>

/* The ranks have joined, and stalled in their first collective. Pairs need none. */
static const struct link_map *try_pairs_alone(struct lab *lab, settings under,
                                              process_list processes)
{
    struct arena *arena = lab->arena;
    const process_list leaders = pairs_leaders(arena, world_by_host(arena, processes));
    struct plan_item items[] = {{.check = catalogue_launch()},
                                {.check = catalogue_pairs()},
                                {.check = catalogue_finalize()}};
    string_list ranks = {0};

    LIST_EACH (leader, leaders)
        LIST_ADD(arena, ranks, arena_format(arena, "%d", (*leader)->rank));
    const struct experiment experiment = {.purpose = "looking for the link",
                                          .settings = under,
                                          .leaders = text_join(arena, ranks, ",")};
    const struct deadlines deadlines = {
        .step = lab->timeout / 2, .start = lab->start_timeout, .quiet = lab->quiet_timeout};
    const struct judgement judgement =
        launch_probe(lab, &experiment, (plan){.items = items, .count = 3}, deadlines);
    return judgement.obstacle ? NULL : judgement.outcomes.items[1].links;
}

/* A network that MPI does not use may be closed on purpose, so MPI must fail in the same place. */
static bool bears_on_mpi(struct arena *arena, const struct link_map *plain,
                         const struct link_map *by_mpi)
{
    if (!by_mpi || by_mpi->all_bad)
        return true;
    const string_list suspects = link_map_blamed(arena, plain);
    const string_list blamed = link_map_blamed(arena, by_mpi);
    LIST_EACH (host, suspects)
        if (strings_contain(blamed, *host))
            return true;
    return false;
}

static const char *problem_of(const struct network_inquiry *inquiry)
{
    if (inquiry->without_mpi) {
        LIST_EACH (link, inquiry->without_mpi->bad)
            if (link->state != LINK_LARGE_LOST)
                return "blocked";
        return "large-packets-lost";
    }
    if (inquiry->by_mpi && !inquiry->by_mpi->all_bad)
        return "link";
    return inquiry->unresolved ? "names" : NULL;
}

/* Returns the networks on which every pair works. */
static network_list survey_networks(struct lab *lab, const struct inventory *inventory,
                                    const struct link_map *by_mpi)
{
    const struct reach_result reach = reach_survey(lab, inventory);
    network_list good = {0};
    for (size_t i = 0; i < reach.maps.count; i++) {
        const struct link_map *map = reach.maps.items[i];
        if (map->bad.count == 0)
            LIST_ADD(lab->arena, good, inventory->shared.items[i]);
        else if (!lab->network.without_mpi && bears_on_mpi(lab->arena, map, by_mpi))
            lab->network.without_mpi = map;
    }
    if (reach.unresolved)
        lab->network.unresolved = reach.unresolved;
    return reach.maps.count > 0 ? good : inventory->shared;
}

/* As Hydra's proxies and ssh put it. No probe runs there to find it out. */
static const char *failed_look_up(string_list output)
{
    LIST_EACH (line, output)
        if (strstr(*line, "unable to get host address") ||
            strstr(*line, "Could not resolve hostname"))
            return *line;
    return NULL;
}

static void knock(struct lab *lab, string_list absent, const struct evidence *evidence)
{
    /* A launcher that fails at once, as over a missing key, has had an answer from its one peer. */
    if (evidence->symptom != SYMPTOM_HANG && lab->launcher.named_hosts.count <= 2)
        absent.count = 0;
    const struct reach_result knocked =
        knock_on_hosts(lab->arena, lab->launcher.named_hosts, absent);
    const struct link_map *map = knocked.maps.items[0];
    lab->network.without_mpi = map->bad.count > 0 ? map : NULL;
    lab->network.unresolved =
        knocked.unresolved ? knocked.unresolved : failed_look_up(evidence->output);
    lab->network.remark = knocked.remark;
}

/* Returns the processes that tell us most about the hosts. */
static process_list hear_hosts(struct lab *lab, const struct judgement *judgement,
                               const struct evidence *evidence)
{
    const bool cut_short = evidence->symptom != SYMPTOM_HANG && !judgement->started_nothing &&
                           world_size(judgement->processes) == 0 &&
                           (lab->launcher.named_hosts.count > 1 || !lab->launcher.is_default);
    const process_list processes =
        cut_short && !lab->network.without_mpi ? roll_call(lab) : judgement->processes;
    if (processes.count > lab->ranks.count)
        lab->ranks = processes;
    return processes;
}

static void inquire(struct lab *lab, settings under, const struct judgement *judgement,
                    const struct outcome *failed)
{
    struct arena *arena = lab->arena;
    struct network_inquiry *inquiry = &lab->network;
    const struct evidence *evidence = &failed->failures.items[0];
    const struct link_map *by_mpi = failed->links;
    network_list good = {0};

    inquiry->held = true;
    if (evidence->phase == PHASE_LAUNCH || judgement->started_nothing ||
        judgement->absent_hosts.count > 0)
        knock(lab, judgement->absent_hosts, evidence);
    const struct inventory inventory =
        inventory_take(arena, world_by_host(arena, hear_hosts(lab, judgement, evidence)));
    if (evidence->phase != PHASE_LAUNCH && !inquiry->without_mpi && inventory.hosts.count > 1) {
        if (evidence->phase == PHASE_FIRST_MESSAGES)
            by_mpi = try_pairs_alone(lab, under, judgement->processes);
        good = survey_networks(lab, &inventory, by_mpi);
    }
    inquiry->by_mpi = by_mpi && by_mpi->bad.count > 0 ? by_mpi : NULL;
    /* One silent host, with no other to compare, is too little to cut a slow launcher short. */
    const struct link_map *plain = inquiry->without_mpi;
    inquiry->explains = inquiry->by_mpi || (plain && (plain->rounds > 0 || plain->pairs > 1 ||
                                                      plain->bad.items[0].state != LINK_SILENT));

    inventory_add_facts(arena, &inventory, good, &lab->facts);
    if (problem_of(inquiry))
        facts_add(arena, &lab->facts, FACT_NETWORK_PROBLEM, problem_of(inquiry));
}

static void add_sentence(struct arena *arena, struct evidence *evidence, const char *sentence)
{
    if (sentence)
        evidence->detail = arena_format(arena, "%s. %s", evidence->detail, sentence);
}

/* Ranks that never started stay named only if it is their own hosts that the network cuts off. */
static void add_plain_map(struct arena *arena, const struct link_map *plain,
                          struct evidence *evidence)
{
    const string_list blamed = link_map_blamed(arena, plain);
    add_sentence(arena, evidence, link_map_describe(arena, plain));
    evidence->links = plain;
    if (plain->pairs == 1 && evidence->phase == PHASE_LAUNCH && evidence->hosts.count > 0)
        return;
    if (!text_equal(text_join(arena, blamed, " "), text_join(arena, evidence->hosts, " ")))
        evidence->ranks = evidence->waiting_ranks = (rank_list){0};
    evidence->hosts = blamed;
}

static void add_to_evidence(struct arena *arena, const struct network_inquiry *inquiry,
                            struct evidence *evidence)
{
    if (inquiry->by_mpi && !evidence->links)
        evidence_take_links(arena, evidence, inquiry->by_mpi);
    /* One bad link can stall MPI everywhere, and which ranks are left waiting is then chance. */
    if (inquiry->without_mpi && evidence->symptom == SYMPTOM_HANG &&
        evidence->phase != PHASE_LAUNCH)
        evidence_take_links(arena, evidence, inquiry->without_mpi);
    else if (inquiry->without_mpi)
        add_plain_map(arena, inquiry->without_mpi, evidence);
    add_sentence(arena, evidence, inquiry->remark);
    add_sentence(arena, evidence, inquiry->unresolved);
}

void network_explain(struct lab *lab, settings under, struct judgement *judgement)
{
    /* Where the world is not the one asked for, the launcher is to blame. */
    if ((judgement->obstacle && !judgement->started_nothing) ||
        facts_get(lab->facts, FACT_LAUNCH_PROBLEM))
        return;
    LIST_EACH (outcome, judgement->outcomes) {
        if (outcome->status != STATUS_FAIL || !(outcome->check->flags & CHECK_GATE))
            continue;
        if (!lab->network.held)
            inquire(lab, under, judgement, outcome);
        LIST_EACH (evidence, outcome->failures)
            add_to_evidence(lab->arena, &lab->network, evidence);
    }
    if (judgement->obstacle && lab->network.unresolved)
        judgement->obstacle =
            arena_format(lab->arena, "%s\n%s", judgement->obstacle, lab->network.unresolved);
}
