#include "measure/launch.h"

#include "base/console.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "measure/stall.h"
#include "measure/world.h"
#include "protocol/clock.h"
#include "protocol/rounds.h"
#include "stack/forwarding.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* The probe judges its own progress. We step in only when even that has gone quiet. */
#define BACKSTOP_SECONDS 5.0

/* After a crash or a stall: time for the other ranks' reports, and for a backtrace. */
#define LAST_WORDS_SECONDS 0.3

/* The ranks of a large job exchange their addresses in silence. */
#define QUIET_SECONDS_PER_RANK 0.005

/* Once MPI_Finalize has hung, the report has its warning, and there is no need to wait again. */
#define KNOWN_BAD_FINALIZE_SECONDS 0.5

/* A probe may say for ever that it is alive. A long --timeout lets it do so for longer. */
#define MOST_DEADLINES_PER_ITEM 100

struct launch {
    const struct lab *lab;
    const struct experiment *experiment;
    plan items;
    struct deadlines deadlines;
    struct transcript transcript;
    double last_news;
    double doomed_at;
    double link_stalled_at;
    size_t hosts; /* counted when the first is through with its pairs */
    bool opens_gpus;
    double first_event_at;
    double start_seconds; /* from there to the first check */
};

/* A stalled link leaves the ranks waiting, and the map is whole once every host has spoken. */
static void follow_pairs(struct launch *launch)
{
    struct transcript *transcript = &launch->transcript;
    if (transcript->link_stalled && launch->link_stalled_at == 0)
        launch->link_stalled_at = clock_seconds();
    if (transcript->pair_summaries == 0 ||
        !(transcript->link_stalled || launch->experiment->leaders))
        return;
    if (launch->hosts == 0)
        launch->hosts = world_hosts(transcript->arena, transcript->processes).count;
    transcript->doomed |= transcript->pair_summaries >= launch->hosts;
}

static void on_line(void *context, const char *line)
{
    struct launch *launch = context;
    struct transcript *transcript = &launch->transcript;
    const size_t item_before = transcript->current_item;
    const size_t events_before = transcript->news;
    const bool queued_before = transcript->queued;

    transcript_add_line(transcript, line);
    follow_pairs(launch);
    if (transcript->news > events_before || transcript->queued != queued_before)
        launch->last_news = clock_seconds();
    if (events_before == 0)
        launch->first_event_at = launch->last_news;
    if (item_before == 0 && transcript->current_item > 0)
        launch->start_seconds = launch->last_news - launch->first_event_at;
    if (transcript->doomed && launch->doomed_at == 0)
        launch->doomed_at = clock_seconds();
    if (transcript->queued && !queued_before)
        console_progress("waiting for the scheduler");
    if (transcript->current_item != item_before)
        console_progress("%s: %s", launch->experiment->purpose,
                         launch->items.items[transcript->current_item].check->id);
}

static double patience(const struct launch *launch)
{
    const struct transcript *transcript = &launch->transcript;
    const size_t ranks = transcript->processes.count;
    const double for_size = QUIET_SECONDS_PER_RANK * (double)ranks;

    if (transcript->current_item + 1 == transcript->item_count)
        return (launch->lab->finalize_stalled ? KNOWN_BAD_FINALIZE_SECONDS
                                              : launch->deadlines.step) +
               for_size;
    if (transcript->current_item > 0)
        return launch->deadlines.step + BACKSTOP_SECONDS + for_size;
    if (ranks == 0)
        return launch->deadlines.quiet + BACKSTOP_SECONDS;
    /* A driver takes its time, and shows nothing meanwhile. */
    if (launch->opens_gpus && transcript->gpus_opened < ranks)
        return launch->deadlines.start + BACKSTOP_SECONDS;
    return launch->deadlines.quiet + for_size;
}

static double deadline(void *context)
{
    const struct launch *launch = context;
    const struct transcript *transcript = &launch->transcript;

    if (transcript->doomed)
        return launch->doomed_at + LAST_WORDS_SECONDS;
    if (transcript->queued && transcript->processes.count == 0)
        return INFINITY;
    if (transcript->link_stalled)
        return launch->link_stalled_at + launch->deadlines.step +
               PAIR_PATIENCE_SECONDS * (double)rounds_for(launch->hosts, launch->lab->level).count;
    return launch->last_news + patience(launch);
}

void launch_add_option(struct arena *arena, string_list *command, const char *name,
                       const char *value)
{
    LIST_ADD(arena, *command,
             value ? arena_format(arena, "--%s=%s", name, value)
                   : arena_format(arena, "--%s", name));
}

string_list launch_command(struct lab *lab, struct deadlines deadlines, const char **nonce)
{
    struct arena *arena = lab->arena;
    string_list command = {0};

    *nonce =
        arena_format(arena, "%x%" PRIx64, (unsigned)getpid(), (uint64_t)(clock_seconds() * 1e6));
    lab->launches++;
    LIST_EACH (word, lab->launcher.words)
        LIST_ADD(arena, command, *word);
    LIST_ADD(arena, command, lab->probe.path);
    launch_add_option(arena, &command, "nonce", *nonce);
    launch_add_option(arena, &command, "timeout", arena_format(arena, "%g", deadlines.step));
    launch_add_option(arena, &command, "start-timeout", arena_format(arena, "%g", deadlines.start));
    return command;
}

static string_list command_for(struct lab *lab, const struct launch *launch, const char **nonce)
{
    struct arena *arena = lab->arena;
    string_list command = launch_command(lab, launch->deadlines, nonce);

    launch_add_option(arena, &command, "level", level_name(lab->level));
    launch_add_option(arena, &command, "seed", arena_format(arena, "%" PRIu32, lab->seed));
    if (launch->experiment->leaders)
        launch_add_option(arena, &command, "leaders", launch->experiment->leaders);
    if (launch->experiment->trace)
        launch_add_option(arena, &command, "trace", NULL);
    if (launch->experiment->keep_going)
        launch_add_option(arena, &command, "keep-going", NULL);
    LIST_EACH (change, launch->experiment->settings)
        launch_add_option(arena, &command, "echo", change->name);
    LIST_EACH (item, launch->items) {
        struct draft word;
        draft_open(&word);
        plan_item_print(item, word.out);
        LIST_ADD(arena, command, draft_close(arena, &word));
    }
    return command;
}

static void learn(struct lab *lab, const struct launch *launch, struct process_end end)
{
    struct arena *arena = lab->arena;
    const struct transcript *transcript = &launch->transcript;

    if (end.ignored_sigterm)
        strings_add_once(
            arena, &lab->notes,
            "The launcher ignored SIGTERM and was killed. Probes end by themselves, but "
            "its daemons on other hosts may be left.");
    lab->slowest_start_seconds = fmax(lab->slowest_start_seconds, launch->start_seconds);
    for (size_t i = 0; i < transcript->item_count; i++) {
        const unsigned flags = launch->items.items[i].check->flags;
        const bool starts_library = (flags & CHECK_GPU_MPI) == CHECK_GPU;
        double *slowest = starts_library ? &lab->slowest_start_seconds : &lab->slowest_step_seconds;
        if (!(flags & (CHECK_INSPECTION | CHECK_ON_DEMAND | CHECK_GATE | CHECK_MIXTURE)))
            *slowest = fmax(*slowest, transcript->items[i].outcome.slowest_seconds);
    }
    if (launch->experiment->settings.count > 0)
        return;
    LIST_EACH (fact, transcript->facts)
        facts_add(arena, &lab->facts, fact->name, fact->value);
    if (world_size(lab->ranks) == 0 && transcript->processes.count >= lab->ranks.count)
        lab->ranks = transcript->processes;
    lab->gpu_untestable |= transcript->gpu_untestable;
}

settings lab_forwarded(const struct lab *lab, settings changes)
{
    if (lab->launcher.is_srun || changes.count == 0 ||
        world_hosts(lab->arena, lab->ranks).count < 2)
        return changes;
    return forwarding_add(lab->arena, lab->environment, lab->facts, changes);
}

char **launch_environment(const struct lab *lab, settings changes)
{
    /* Open MPI's daemons else sleep for two seconds whenever they end a rank. */
    struct change no_grace = {.name = "OMPI_MCA_odls_base_sigkill_timeout", .to = "0"};
    const settings ours = {.items = &no_grace,
                           .count = !environment_value(lab->environment, no_grace.name)};
    return environment_with(lab->arena, lab->environment,
                            settings_merge(lab->arena, ours, lab_forwarded(lab, changes)));
}

struct judgement launch_probe(struct lab *lab, const struct experiment *experiment, plan items,
                              struct deadlines deadlines)
{
    struct launch launch = {.lab = lab,
                            .experiment = experiment,
                            .items = items,
                            .deadlines = deadlines,
                            .last_news = clock_seconds()};
    const struct process_watcher watcher = {
        .on_line = on_line, .deadline = deadline, .context = &launch};
    const struct expectation expectation = {
        .plan = items,
        .launcher = &lab->launcher,
        .own_launcher = lab->own_launcher,
        .build = lab->probe.build,
        .settings = experiment->settings,
        .level = lab->level,
        .db = lab->db,
        .environment = lab->environment,
    };

    const char *nonce = NULL;
    const string_list command = command_for(lab, &launch, &nonce);

    LIST_EACH (item, items)
        launch.opens_gpus |= (item->check->flags & CHECK_GPU) != 0;
    console_progress("%s: launch", experiment->purpose);
    transcript_begin(&launch.transcript, lab->arena, nonce, items.count);
    launch.transcript.longest_item_seconds =
        fmax(LONGEST_ITEM_SECONDS, MOST_DEADLINES_PER_ITEM * deadlines.step);
    const bool starts = !interrupt_is_pending();
    struct process_end end =
        process_run(lab->arena, command, launch_environment(lab, experiment->settings), &watcher);
    transcript_end(&launch.transcript);
    if (starts)
        lab->reached = arena_format(lab->arena, "%s (%s)", stall_reached(&launch.transcript, items),
                                    experiment->purpose);
    if (end.how == PROCESS_INTERRUPTED)
        return (struct judgement){.obstacle = "interrupted"};
    if (launch.transcript.excess)
        return (struct judgement){
            .obstacle = arena_format(lab->arena,
                                     "the launch was stopped, as its output went past the limit of "
                                     "%s; nothing that it said is counted",
                                     launch.transcript.excess)};

    struct judgement judgement = judge_launch(&launch.transcript, end, &expectation);
    learn(lab, &launch, end);

    return judgement;
}
