#include "measure/stall.h"

#include "base/text.h"
#include "measure/blame.h"
#include "measure/world.h"

/* From the least suspect to the most. */
enum standing {
    STANDING_THROUGH, /* it has done its part */
    STANDING_IN_CALL,
    STANDING_ASLEEP,
    STANDING_OUTSIDE,
    STANDING_SILENT,
    STANDING_COUNT,
};

struct scene {
    enum phase phase;
    size_t item;
    size_t round; /* the furthest in which a rank has stalled */
};

const char *phase_name(enum phase phase)
{
    static const char *const names[] = {[PHASE_OPERATION] = "operation",
                                        [PHASE_LAUNCH] = "launch",
                                        [PHASE_INIT] = "init",
                                        [PHASE_FIRST_MESSAGES] = "first-messages",
                                        [PHASE_FINALIZE] = "finalize"};
    return names[phase];
}

static enum phase phase_of(const struct transcript *transcript, size_t item)
{
    if (item > 0)
        return item + 1 == transcript->item_count ? PHASE_FINALIZE : PHASE_OPERATION;
    LIST_EACH (process, transcript->processes)
        if ((*process)->rank < 0)
            return PHASE_INIT;
    return PHASE_FIRST_MESSAGES;
}

static enum standing standing_of(const struct scene *scene, const struct process *process)
{
    const struct stall *stall = &process->stall;
    if (scene->phase == PHASE_FINALIZE && process->next_item > scene->item)
        return STANDING_THROUGH;
    /* Ranks are at most a step apart, so an older report is of a delay that has passed. */
    if (!stall->reported || stall->position.round + 1 < scene->round)
        return STANDING_SILENT;
    if (stall->waiting || (scene->phase == PHASE_INIT && process->rank >= 0))
        return STANDING_THROUGH;
    if (text_equal(stall->state, STATE_OUTSIDE))
        return STANDING_OUTSIDE;
    /* While starting and ending, a rank that merely waits may well sleep. */
    return text_equal(stall->state, STATE_ASLEEP) && scene->phase == PHASE_OPERATION
               ? STANDING_ASLEEP
               : STANDING_IN_CALL;
}

static void note_call(struct arena *arena, const struct position *position,
                      struct evidence *evidence)
{
    if (position->call)
        evidence->call = position->bytes ? arena_format(arena, "%s of %s", position->call,
                                                        text_bytes(arena, position->bytes))
                                         : position->call;
}

static void name_ranks(const struct transcript *transcript, const struct scene *scene,
                       enum standing worst, struct evidence *evidence)
{
    static const char *const details[STANDING_COUNT] = {
        [STANDING_IN_CALL] = "The ranks named here never came back from the call",
        [STANDING_ASLEEP] = "The ranks named here sleep in the call, while the others poll",
        [STANDING_OUTSIDE] = "The ranks named here never arrived; they are stuck outside MPI",
        [STANDING_SILENT] = "The ranks named here stopped answering, while the others waited",
    };
    struct arena *arena = transcript->arena;

    evidence->detail = details[worst];
    LIST_EACH (each, transcript->processes) {
        if (standing_of(scene, *each) == worst) {
            blame_add(arena, evidence, *each);
            note_call(arena, &(*each)->stall.position, evidence);
        } else if (blame_rank_of(*each) >= 0) {
            LIST_ADD(arena, evidence->waiting_ranks, blame_rank_of(*each));
        }
    }
}

static void blame_processes(const struct transcript *transcript, size_t item,
                            struct evidence *evidence)
{
    struct scene scene = {.phase = evidence->phase, .item = item};
    size_t counts[STANDING_COUNT] = {0};
    enum standing worst = STANDING_THROUGH;

    LIST_EACH (process, transcript->processes) {
        const struct stall *stall = &(*process)->stall;
        if (stall->reported && stall->position.round >= scene.round) {
            scene.round = stall->position.round;
            note_call(transcript->arena, &stall->position, evidence);
        }
    }
    LIST_EACH (process, transcript->processes) {
        const enum standing standing = standing_of(&scene, *process);
        counts[standing]++;
        worst = standing > worst ? standing : worst;
    }

    const size_t all = transcript->processes.count;
    if (counts[STANDING_SILENT] == all)
        evidence->detail = "All ranks fell silent";
    else if (worst == STANDING_THROUGH || (counts[worst] == all && all > 1))
        evidence->detail = "No rank got through; cannot tell which one held up the others";
    else
        name_ranks(transcript, &scene, worst, evidence);
}

void stall_blame(const struct transcript *transcript, const struct launcher *launcher, size_t item,
                 struct evidence *evidence)
{
    const rank_list absent = item == 0 ? world_absent_ranks(transcript, launcher) : (rank_list){0};

    if (transcript->processes.count == 0) {
        evidence->phase = PHASE_LAUNCH;
        evidence->detail = "The launcher started no rank";
    } else if (absent.count > 0) {
        evidence->phase = PHASE_LAUNCH;
        evidence->detail = "The launcher never started the ranks named here";
        evidence->ranks = absent;
        evidence->hosts = world_absent_hosts(transcript, launcher);
        LIST_EACH (process, transcript->processes)
            LIST_ADD(transcript->arena, evidence->waiting_ranks, (*process)->launch_rank);
    } else {
        evidence->phase = phase_of(transcript, item);
        blame_processes(transcript, item, evidence);
    }
    blame_tidy(evidence);
}

const char *stall_reached(const struct transcript *transcript, plan items)
{
    const size_t item = transcript->current_item;
    const enum phase phase =
        transcript->processes.count ? phase_of(transcript, item) : PHASE_LAUNCH;
    const char *check = items.items[item].check->id;

    if (phase != PHASE_OPERATION)
        return arena_format(transcript->arena, "phase %s", phase_name(phase));
    LIST_EACH (process, transcript->processes) {
        const struct stall *stall = &(*process)->stall;
        if (stall->reported && stall->position.bytes > 0)
            return arena_format(transcript->arena, "%s at %s", check,
                                text_bytes(transcript->arena, stall->position.bytes));
    }
    return check;
}
