/*
 * A launcher's output, through the transcript to outcomes, link maps and the inventory. The input
 * is a JSON array: a string is a line of noise, and an object is an event, which gets the nonce and
 * a right checksum here. Its "cut" says after how many bytes another line comes between. Any other
 * input is the output itself.
 */
#include "fuzz.h"

#include "base/text.h"
#include "events/world.h"
#include "judge/hosts.h"
#include "judge/judge.h"

#include <string.h>

static const char *sealed(struct arena *arena, const cJSON *event)
{
    char seal[EVENT_SEAL_BYTES + 1];
    const char *members = json_finish(arena, cJSON_Duplicate(event, true), false);
    const char *body = arena_format(arena, "{\"" KEY_NONCE "\":\"abc\",%.*s",
                                    (int)strlen(members) - 2, members + 1);
    event_seal(body, strlen(body), seal);
    return arena_format(arena, "%s%s", body, seal);
}

static const char *output_of(struct arena *arena, const cJSON *script)
{
    const cJSON *item = NULL;
    const char *held_back = "";
    struct text_builder output;

    text_builder_open(&output);
    cJSON_ArrayForEach (item, script) {
        const char *line = cJSON_IsObject(item)   ? sealed(arena, item)
                           : cJSON_IsString(item) ? item->valuestring
                                                  : "";
        const size_t first_half = strnlen(line, (size_t)json_count(item, "cut"));
        fprintf(output.out, "%.*s\n%s\n", (int)first_half, line, held_back);
        held_back = line + first_half;
    }
    return text_builder_close(arena, &output);
}

static void judge(struct transcript *transcript, plan items, struct process_end end)
{
    static char *const environment[] = {NULL};
    struct arena *arena = transcript->arena;
    struct change setting = {.name = "FIX", .to = "1"};
    const struct launcher launcher = {.words = text_split(arena, "mpirun -x FIX", " "),
                                      .named_hosts = text_split(arena, "a,b,c,d", ",")};
    const struct expectation expectation = {.plan = items,
                                            .launcher = &launcher,
                                            .build = "b",
                                            .settings = {.items = &setting, .count = 1},
                                            .db = fuzz_db(),
                                            .environment = environment};
    const struct judgement judgement = judge_launch(transcript, end, &expectation);
    const size_t size = world_size(transcript->processes);

    for (size_t i = 0; i < judgement.outcomes.count; i++) {
        const struct outcome *outcome = &judgement.outcomes.items[i];
        size_t ranks_through = 0;
        LIST_EACH (process, transcript->processes)
            ranks_through += (*process)->next_item > i;
        if (outcome->status == STATUS_PASS)
            REQUIRE(!judgement.obstacle && size > 0 && ranks_through == size);
        if (outcome->status == STATUS_FAIL)
            REQUIRE(outcome->failures.count > 0);
        if (outcome->links && outcome->links->bad.count > 0)
            REQUIRE(link_map_describe(arena, outcome->links) &&
                    link_map_blamed(arena, outcome->links).count <= outcome->links->hosts.count);
    }
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    const string_list ids = text_split(arena,
                                       "launch hosts binding pairs bcast.contiguous gpu.version "
                                       "gpu.visibility gpu.map gpu.affinity pairs.speed finalize",
                                       " ");
    cJSON *script = cJSON_ParseWithLength(text, bytes);
    const string_list lines =
        text_split(arena, cJSON_IsArray(script) ? output_of(arena, script) : text, "\n");
    struct transcript transcript;
    plan items = {0};

    cJSON_Delete(script);
    LIST_EACH (id, ids)
        LIST_ADD(arena, items, (struct plan_item){.check = catalogue_find(*id)});
    transcript_begin(&transcript, arena, "abc", items.count);
    LIST_EACH (line, lines)
        transcript_add_line(&transcript, *line);
    transcript_end(&transcript);

    judge(&transcript, items, (struct process_end){.how = PROCESS_EXITED});
    judge(&transcript, items, (struct process_end){.how = PROCESS_EXITED, .code = 1});
    judge(&transcript, items, (struct process_end){.how = PROCESS_OVERDUE});
    const struct inventory inventory = inventory_take(arena, transcript.hosts);
    inventory_add_facts(arena, &inventory, inventory.shared, &transcript.facts);
}
