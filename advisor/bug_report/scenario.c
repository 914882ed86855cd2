#include "bug_report/scenario.h"

#include "base/text.h"
#include "shared/base/hash.h"
#include "shared/cases/groups.h"
#include "shared/cases/variant_tables.h"
#include "shared/protocol/facts.h"
#include "shared/protocol/rounds.h"

#include <limits.h>
#include <string.h>

/* The name of each check's code, which several checks share. */
static const char *const codes[] = {
#define CHECK(id, code, ...) #code,
#include "shared/cases/checks.def"
#undef CHECK
};

#define TABLE(variants) (variants), sizeof(variants) / sizeof *(variants)

static const struct recipe {
    const char *code;
    const char *template;
    const struct variant *variants; /* NULL where the name of a case says what it is */
    size_t variant_count;
} recipes[] = {
    {"p2p_contiguous", "ring", TABLE(p2p_variants)},
    {"p2p_huge", "ring", TABLE(p2p_huge_variants)},
    {"p2p_derived", "ring", TABLE(nested_variants)},
    {"put", "ring", TABLE(put_variants)},
    {"get", "ring", TABLE(get_variants)},
    {"shm", "ring", TABLE(shm_variants)},
    {"bcast_contiguous", "bcast", TABLE(bcast_variants)},
    {"bcast_derived", "bcast", TABLE(nested_variants)},
    {"bcast_huge", "bcast", TABLE(bcast_huge_variants)},
    {"allgatherv_contiguous", "allgatherv", TABLE(allgatherv_variants)},
    {"allgatherv_derived", "allgatherv", TABLE(nested_variants)},
    {"allgatherv_huge", "allgatherv", TABLE(allgatherv_huge_variants)},
    {"alltoallv_contiguous", "alltoallv", TABLE(alltoallv_variants)},
    {"alltoallv_derived", "alltoallv", TABLE(nested_variants)},
    {"allreduce_contiguous", "allreduce", TABLE(allreduce_variants)},
    {"allreduce_types", "allreduce", NULL, 0},
    {"datatypes_generated", "datatypes", NULL, 0},
    {0},
};

/* What the templates call them. */
static const char *const forms[] = {
    [CALL_PLAIN] = "plain",       [CALL_ISEND] = "isend",
    [CALL_SENDRECV] = "sendrecv", [CALL_FROM_LAST] = "from_last",
    [CALL_IN_PLACE] = "in_place", [CALL_PUT] = "put",
    [CALL_GET] = "get",
};

static const char *why_no_recipe(const struct check_info *check)
{
    if (check->flags & CHECK_NCCL)
        return "the fault is in a call to NCCL, which needs more than mpicc to build; try "
               "nccl-tests";
    if (check->flags & CHECK_INSPECTION)
        return "the fault is in how the job is set up, not in one call";
    if (check->flags & CHECK_MIXTURE)
        return "it takes many interleaved calls; 'mpidoctor check --seed' replays them";
    if (check->flags & CHECK_GPU)
        return "the fault is in the GPU or its driver, with no MPI call involved";
    return "mpidoctor has no template of a program for this check";
}

/* A cell has no `name`, and runs its code's first. */
static bool take_variant(const struct recipe *recipe, const char *name, struct variant *variant)
{
    for (size_t i = 0; i < recipe->variant_count; i++) {
        *variant = recipe->variants[i];
        if (!name || text_equal(variant->name, name))
            return true;
    }
    *variant = (struct variant){.shape = CONTIGUOUS(1), .quick_bytes = QUICK_LARGEST_BYTES};
    return !recipe->variants && name && memccpy(variant->name, name, '\0', sizeof variant->name);
}

static const char *take_recipe(const struct failing_case *failing, struct scenario *scenario)
{
    const struct check_info *check = failing->check;
    const struct recipe *recipe = recipes;

    while (recipe->code && !text_equal(recipe->code, codes[check - catalogue]))
        recipe++;
    if (!recipe->code)
        return why_no_recipe(check);
    /* A generated case has its size in its name. */
    const bool has_size = failing->bytes >= 0 || text_equal(recipe->template, "datatypes");
    if (!(check->flags & CHECK_CELL) && (!failing->variant || !has_size))
        return "the stored result does not say in which step the check failed";
    if (!take_variant(recipe, failing->variant, &scenario->variant))
        return "this version of mpidoctor does not know the failing case";
    const bool posts = (check->flags & CHECK_NONBLOCKING) && text_equal(recipe->template, "ring");
    scenario->template = recipe->template;
    scenario->form = forms[posts ? CALL_ISEND : scenario->variant.call];
    return NULL;
}

static void take_sizes(const struct failing_case *failing, enum level level,
                       struct scenario *scenario)
{
    size_t sizes[PLAN_MOST_SIZES] = {failing->bytes < 0 ? 0 : (size_t)failing->bytes};

    if (failing->bytes < 0)
        variant_sizes(&scenario->variant, &(struct plan_item){.check = failing->check}, level,
                      sizes);
    scenario->sizes[scenario->size_count++] = sizes[0];
    /* Near a threshold that varies, a fault may be rare. */
    if (failing->reproduced_bytes > (long long)sizes[0] &&
        !cJSON_IsTrue(cJSON_GetObjectItem(failing->evidence, "threshold_exact")))
        scenario->sizes[scenario->size_count++] = (size_t)failing->reproduced_bytes;
}

/* As in the probe: these sizes no longer fit on all ranks at once. */
static bool ran_on_groups(const struct scenario *scenario, enum level level)
{
    const char *code = codes[scenario->check - catalogue];
    if (text_equal(code, "allreduce_types") || text_equal(code, "datatypes_generated"))
        return true;
    return (text_starts_with(code, "allgatherv") || text_starts_with(code, "alltoallv")) &&
           variant_footprint(&scenario->variant, scenario->sizes[scenario->size_count - 1],
                             scenario->ranks) > (GROUP_MOST_RANKS + 1) * level_largest_bytes(level);
}

static rank_list members_of(struct arena *arena, const struct scenario *scenario, enum level level,
                            string_list hosts, int blamed)
{
    const unsigned flags = scenario->check->flags;
    const bool huge = strstr(scenario->check->id, ".huge");
    const int ranks = (int)hosts.count;
    uint64_t *hashes = arena_zeroed(arena, hosts.count + 1, sizeof *hashes);
    rank_list members = {0};

    blamed = blamed >= 0 && blamed < ranks ? blamed : 0;
    for (size_t i = 0; i < hosts.count; i++)
        hashes[i] = hash_bytes(HASH_START, hosts.items[i], strlen(hosts.items[i]));
    if (ranks > 2 && (huge || (flags & CHECK_CELL))) {
        int partner = partner_of_rank_zero(hashes, ranks, !huge && !(flags & CHECK_BETWEEN_HOSTS));
        LIST_ADD(arena, members, 0);
        LIST_ADD(arena, members, partner > 0 ? partner : 1);
    } else if (text_equal(codes[scenario->check - catalogue], "shm")) {
        for (int rank = 0; rank < ranks; rank++)
            if (hashes[rank] == hashes[blamed])
                LIST_ADD(arena, members, rank);
    } else if (ranks > GROUP_MOST_RANKS && ran_on_groups(scenario, level)) {
        const int group = group_of_rank(hashes, ranks, blamed);
        for (int rank = 0; rank < ranks; rank++)
            if (group_of_rank(hashes, ranks, rank) == group)
                LIST_ADD(arena, members, rank);
    }
    return members;
}

/* A launch that fails for no known flaw may well have failed in its first messages. */
static const char *plan_start(const char *flaw, struct scenario *scenario)
{
    if (flaw && text_starts_with(flaw, "wrong-"))
        return "MPI starts, but the launcher does not place the ranks as it was asked to";
    if (text_equal(flaw, "separate-worlds") || scenario->ranks < 2 ||
        scenario->check == catalogue_finalize())
        return NULL;
    scenario->template = "ping-pong";
    scenario->variant = (struct variant){.shape = CONTIGUOUS(1)};
    scenario->sizes[scenario->size_count++] = PAIR_SMALL_BYTES;
    scenario->sizes[scenario->size_count++] = PAIR_LARGE_BYTES;
    return NULL;
}

const char *scenario_plan(struct arena *arena, const cJSON *record,
                          const struct failing_case *failing, struct scenario *scenario)
{
    const long long ranks = json_count(cJSON_GetObjectItem(record, "stack"), "ranks");
    const cJSON *blamed = cJSON_GetArrayItem(cJSON_GetObjectItem(failing->evidence, "ranks"), 0);
    enum level level =
        text_equal(json_text(record, "level"), level_name(LEVEL_FULL)) ? LEVEL_FULL : LEVEL_QUICK;

    *scenario = (struct scenario){.check = failing->check,
                                  .template = "start",
                                  .ranks = ranks > 0 && ranks < INT_MAX ? (size_t)ranks : 1};
    if (!failing->check)
        return "this version of mpidoctor does not know the check";
    if ((failing->check->flags & CHECK_IMPLICIT) || text_equal(failing->check->id, "pairs"))
        return plan_start(json_text(record_at(arena, record, "stack/facts"), FACT_LAUNCH_PROBLEM),
                          scenario);
    const char *problem = take_recipe(failing, scenario);
    if (problem)
        return problem;
    take_sizes(failing, level, scenario);
    if (scenario->sizes[scenario->size_count - 1] / variant_unit_bytes(&scenario->variant) >
        INT_MAX)
        return "the stored size is larger than any that a check runs";
    scenario->members = members_of(arena, scenario, level, record_host_of_each_rank(arena, record),
                                   blamed ? blamed->valueint : 0);
    return NULL;
}
