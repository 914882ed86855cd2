#include "report/hook_output.h"

#include "base/console.h"
#include "base/digest.h"
#include "base/text.h"
#include "report/notice.h"
#include "settings/applied.h"
#include "settings/env_format.h"
#include "shared/base/units.h"

#include <stdlib.h>
#include <string.h>

#define TOLD_VARIABLE "MPIDOCTOR_TOLD"

/* "broken" if so, then "set NAME =HEX" or "unset NAME =": a module file evaluates nothing. */
static void print_for_module(struct arena *arena, const struct advice *advice)
{
    const settings changes = advice_has_settings(advice)
                                 ? applied_with_hex_record(arena, advice->changes)
                                 : (settings){0};
    const string_list lines = notice_lines(arena, advice, true);

    if (advice->refuses)
        puts("broken");
    LIST_EACH (change, changes) {
        if (change->to && strchr(change->to, '\n')) {
            console_error(MODULES_CANNOT_SET, change->name);
            continue;
        }
        printf("%s %s =%s\n", change->to ? "set" : "unset", change->name,
               text_in_hex(arena, change->to ? change->to : ""));
    }
    LIST_EACH (line, lines)
        fprintf(stderr, "%s\n", *line);
}

/* It runs for the batch script and again for every task, and the job is to hear each thing once. */
static void print_for_task(struct arena *arena, const struct advice *advice)
{
    const char *task = getenv("SLURM_PROCID");
    string_list lines = notice_lines(arena, advice, true);
    string_list complaints = {0};

    if (advice_has_settings(advice))
        fputs(env_format_for_eval(arena, env_format_find("slurm"), advice->changes, &complaints),
              stdout);
    LIST_EACH (complaint, complaints)
        LIST_ADD(arena, lines, arena_format(arena, "mpidoctor: %s", *complaint));

    const char *news = digest_text(arena, text_join(arena, lines, "\n"));
    if (lines.count == 0 || (task && !text_equal(task, "0")) ||
        text_equal(getenv(TOLD_VARIABLE), news))
        return;
    LIST_EACH (line, lines)
        printf("print %s\n", *line);
    printf("export " TOLD_VARIABLE "=%s\n", news);
}

/* Known defects of the software are on every node alike, and no reason to take one out. */
static void print_for_node(struct arena *arena, const struct advice *advice)
{
    LIST_EACH (concern, advice->concerns) {
        const struct stored_finding *finding = concern->finding;
        if (!concern->open || finding->cured || (finding->known && finding->scope != SCOPE_HOSTS))
            continue;
        const char *reason =
            arena_format(arena, "%s fails with %s: %s", text_join_some(arena, finding->checks, 2),
                         concern->entry ? concern->entry->mpi : "MPI",
                         finding->wrong_data ? "wrong data" : finding->summary);
        puts(text_printable(arena, reason, 200));
        return;
    }
}

const struct hook *hook_find(const char *name)
{
    static const struct hook hooks[] = {
        {.name = "module", .caller = CALLER_MODULE, .print = print_for_module},
        {.name = "task", .caller = CALLER_ENV, .print = print_for_task},
        {.name = "node", .caller = CALLER_ENV, .print = print_for_node},
    };
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (text_equal(hooks[i].name, name))
            return &hooks[i];
    return NULL;
}
