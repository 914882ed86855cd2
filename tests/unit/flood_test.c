/* Output that floods, never ends or is cut off, as the transcript takes it. */
#include "sealed_event.h"
#include "unit.h"

#include "base/text.h"
#include "events/transcript.h"
#include "shared/base/units.h"

#include <unistd.h>

static const char *event(struct arena *arena, size_t process, const char *name, const char *fields)
{
    char *body =
        arena_format(arena, "{\"mpidoctor\":\"abc\",\"from\":\"%016zx\",\"event\":\"%s\",%s",
                     process, name, fields);
    return sealed_event(arena, body);
}

static struct transcript *begin(struct arena *arena)
{
    struct transcript *transcript = arena_zeroed(arena, 1, sizeof *transcript);
    transcript_begin(transcript, arena, "abc", 3);
    return transcript;
}

static void expect_stopped(struct transcript *transcript, const char *excess)
{
    assert_contains(transcript->excess, excess);
    assert_true(transcript->aborting);
    transcript_add_line(transcript,
                        event(transcript->arena, 0, EVENT_DONE, "\"item\":1,\"status\":\"pass\""));
    assert_int_equal(transcript->items[1].passed_ranks, 0);
    transcript_end(transcript);
}

static void large_events_stop_at_the_memory_limit(void **state)
{
    struct transcript *transcript = begin(*state);
    const char *line = event(*state, 0, EVENT_SETTING,
                             arena_format(*state, "\"name\":\"A\",\"value\":\"%60000s\"", ""));
    for (int i = 0; i < 2000; i++)
        transcript_add_line(transcript, line);
    assert_in_range(transcript->arena->bytes, 32 * MIB, 33 * MIB);
    expect_stopped(transcript, "32 MiB of records");
}

static void facts_are_limited(void **state)
{
    struct transcript *transcript = begin(*state);
    for (int i = 0; i < 2000; i++)
        transcript_add_line(
            transcript, event(*state, 0, EVENT_FACTS, arena_format(*state, "\"env.V%d\":\"\"", i)));
    assert_in_range(transcript->facts.count, 1000, 1002);
    expect_stopped(transcript, "1,000 facts");
}

static void the_events_of_one_process_are_limited(void **state)
{
    struct transcript *transcript = begin(*state);
    /* Its number says that many more were sent, so none counts as a repeat. */
    const char *line = event(*state, 0, EVENT_BEAT, "\"item\":0,\"" KEY_SEQUENCE "\":1000000");
    for (int i = 0; i <= 1 << 18; i++)
        transcript_add_line(transcript, line);
    expect_stopped(transcript, "262,144 events from one process");
}

static void a_check_that_never_ends_is_stopped(void **state)
{
    struct transcript *transcript = begin(*state);
    transcript->longest_item_seconds = 0.02;
    /* Going back to an earlier item wins no time. */
    for (int i = 0; i < 20; i++) {
        transcript_add_line(transcript,
                            event(*state, 0, EVENT_BEGIN, i % 2 ? "\"item\":1" : "\"item\":2"));
        usleep(2000);
    }
    expect_stopped(transcript, "0.02 s for one check");
}

static void a_large_traced_job_is_no_flood(void **state)
{
    struct transcript *transcript = begin(*state);
    string_list steps = {0};
    for (size_t rank = 0; rank < 10000; rank++) {
        LIST_ADD(*state, steps, event(*state, rank, EVENT_STEP, "\"item\":1,\"variant\":\"v\""));
        transcript_add_line(transcript, steps.items[rank]);
    }
    const size_t bytes = transcript->arena->bytes;
    LIST_EACH (step, steps)
        transcript_add_line(transcript, *step);
    assert_int_equal(transcript->arena->bytes, bytes);
    assert_int_equal(transcript->processes.count, 10000);
    assert_null(transcript->excess);
    transcript_end(transcript);
}

static void a_running_job_is_not_waiting_for_the_scheduler(void **state)
{
    static const char queued[] = "srun: job 7 queued and waiting for resources";
    struct transcript *transcript = begin(*state);
    transcript_add_line(transcript, queued);
    assert_true(transcript->queued);
    transcript_add_line(transcript, event(*state, 0, EVENT_BEAT, "\"item\":0"));
    transcript_add_line(transcript, queued);
    assert_false(transcript->queued);
    transcript_end(transcript);
}

/* With no bound on the search for second halves, this takes minutes. */
static void halves_that_never_fit_spoil_no_later_event(void **state)
{
    struct transcript *transcript = begin(*state);
    const char *half = arena_format(*state, "{\"mpidoctor\":\"abc\"%4000s", "");
    const char *stranger = arena_format(*state, "%4000s,\"sum\":\"00000000\"}", "");
    const char *done = event(*state, 0, EVENT_DONE, "\"item\":1,\"status\":\"pass\"");

    for (int i = 0; i < SCANNER_MOST_HALVES; i++)
        transcript_add_line(transcript, half);
    for (int i = 0; i < 200; i++)
        transcript_add_line(transcript, stranger);
    assert_true(transcript->scanner.search_debt < 17 * MIB);
    for (int i = 0; i < 50; i++)
        transcript_add_line(transcript, arena_format(*state, "%1000s", "plain noise"));
    transcript_add_line(transcript, arena_format(*state, "%.40s", done));
    transcript_add_line(transcript, arena_format(*state, "[1,0]<stdout>:%s", done + 40));
    assert_int_equal(transcript->items[1].passed_ranks, 1);
    transcript_end(transcript);
}

static void an_end_record_cut_at_any_byte_is_no_pass(void **state)
{
    const char *done = event(*state, 0, EVENT_DONE, "\"item\":1,\"status\":\"pass\"");
    struct transcript *transcript = begin(*state);
    for (int kept = 0; done[kept]; kept++)
        transcript_add_line(transcript, arena_format(*state, "%.*s", kept, done));
    transcript_end(transcript);
    assert_int_equal(transcript->events, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(large_events_stop_at_the_memory_limit),
        TEST(facts_are_limited),
        TEST(the_events_of_one_process_are_limited),
        TEST(a_check_that_never_ends_is_stopped),
        TEST(a_large_traced_job_is_no_flood),
        TEST(a_running_job_is_not_waiting_for_the_scheduler),
        TEST(halves_that_never_fit_spoil_no_later_event),
        TEST(an_end_record_cut_at_any_byte_is_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
