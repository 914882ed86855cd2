/* The probe writes its events by hand, to be safe in a signal handler. A JSON parser checks them.
 */
#include "unit.h"

#include "base/json.h"
#include "runtime/reporter.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char *written_event(struct arena *arena, const char *text, long long number)
{
    struct reporter reporter;
    FILE *file = tmpfile();
    const int saved = dup(STDOUT_FILENO);
    const size_t room = 6 * strlen(text) + 200;
    char *line = arena_zeroed(arena, room, 1);

    reporter_init(&reporter, "abc");
    fflush(stdout);
    dup2(fileno(file), STDOUT_FILENO);
    REPORT(&reporter, "e", TEXT("text", text), TEXT("absent", NULL), NUMBER("number", number));
    dup2(saved, STDOUT_FILENO);
    close(saved);
    assert_true(pread(fileno(file), line, room - 1, 0) > 0);
    fclose(file);
    return line;
}

static void expect_round_trip(struct arena *arena, const char *text, long long number)
{
    const char *line = written_event(arena, text, number);
    const size_t body_bytes = strlen(line) - strlen("\n") - EVENT_SEAL_BYTES;
    char seal[EVENT_SEAL_BYTES + 1];
    cJSON *event = cJSON_Parse(line);

    event_seal(line, body_bytes, seal);
    assert_memory_equal(line + body_bytes, seal, EVENT_SEAL_BYTES);
    assert_string_equal(strchr(line, '\n'), "\n");
    assert_string_equal(json_text(event, "text"), text);
    assert_null(cJSON_GetObjectItem(event, "absent"));
    assert_contains(line, arena_format(arena, "\"number\":%lld,", number));
    cJSON_Delete(event);
}

static void every_byte_and_number_comes_back(void **state)
{
    char text[256] = "";

    for (int byte = 1; byte < 256; byte++)
        text[byte - 1] = (char)byte;
    expect_round_trip(*state, text, LLONG_MIN);
    expect_round_trip(*state, "", LLONG_MAX);
    expect_round_trip(*state, "", 0);
}

static void events_of_any_length_stay_whole(void **state)
{
    for (size_t bytes = PIPE_BUF - 150; bytes < PIPE_BUF + 10; bytes++)
        expect_round_trip(*state, memset(arena_zeroed(*state, bytes + 1, 1), 'x', bytes), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_byte_and_number_comes_back),
        TEST(events_of_any_length_stay_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
