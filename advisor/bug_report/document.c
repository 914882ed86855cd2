#include "bug_report/document.h"

#include "base/json.h"
#include "base/text.h"
#include "bug_report/finding_section.h"
#include "bug_report/launch_script.h"
#include "bug_report/stack_section.h"

static void print_opening(const struct markdown *markdown, const cJSON *record,
                          const cJSON *finding)
{
    struct arena *arena = markdown->arena;
    const char *mpi =
        markup_text(arena, cJSON_GetStringValue(record_at(arena, record, "stack/mpi")));
    const char *time = markup_text(arena, json_text(record, "time"));
    const char *version = markup_text(arena, json_text(record, "version"));
    case_list cases = record_cases(arena, record, finding);

    fprintf(markdown->out, "# %s: ", mpi ? mpi : "MPI");
    if (cases.count > 0) {
        const char *symptom = json_text(cases.items[0].evidence, "symptom");
        fprintf(markdown->out, "%s in %s\n",
                text_equal(symptom, "wrong-data") ? "wrong data"
                : symptom                         ? markup_text(arena, symptom)
                                                  : "a fault",
                markup_text(arena, cases.items[0].id));
    } else {
        fputs("a required capability is missing\n", markdown->out);
    }
    fprintf(markdown->out, "\n" WRITTEN_BY ", from a check%s%s%s%s whose verdict was: %s.\n",
            version ? " by version " : "", version ? version : "", time ? " at " : "",
            time ? time : "", markup_text(arena, json_text(record, "verdict")));
}

static void print_compared_check(const struct markdown *markdown, const cJSON *check)
{
    struct arena *arena = markdown->arena;
    const char *status = json_text(check, "status");
    const char *detail = json_text(check, "detail");

    MARKUP_ROW(markdown, markup_code(arena, json_text(check, "id")),
               text_equal(status, "pass")   ? "passes"
               : text_equal(status, "fail") ? "fails too"
                                            : "not tested",
               markup_code(arena, json_text(check, "variant")),
               markup_text(arena, detail ? detail : json_text(check, "reason")));
}

static void print_comparison(const struct markdown *markdown, const cJSON *comparison)
{
    struct arena *arena = markdown->arena;
    const char *mpi = markup_text(arena, json_text(comparison, "mpi"));
    const cJSON *check = NULL;

    fputs("\n## Another MPI\n\n", markdown->out);
    if (!mpi) {
        fputs("None was tried (`mpidoctor report --compare-mpicc` does that).\n", markdown->out);
        return;
    }
    if (json_text(comparison, "reason")) {
        fprintf(markdown->out, "%s could not be tested:\n", mpi);
        markup_block(markdown, "", text_split(arena, json_text(comparison, "reason"), "\n"));
        return;
    }
    string_list hosts = json_strings(arena, cJSON_GetObjectItem(comparison, "hosts"));
    fprintf(markdown->out, "%s, with %lld ranks on %s, launched by %s:\n", mpi,
            json_count(comparison, "ranks"), markup_text(arena, text_join_some(arena, hosts, 8)),
            markup_code(arena, record_launch_line(arena, comparison)));
    markup_table(markdown, "check,result,case,detail");
    cJSON_ArrayForEach (check, cJSON_GetObjectItem(comparison, "checks"))
        print_compared_check(markdown, check);
    if (json_text(comparison, "unlike"))
        fprintf(markdown->out, "\n**This is no fair comparison:** %s.\n",
                markup_text(arena, json_text(comparison, "unlike")));
}

static void print_other_checks(const struct markdown *markdown, const cJSON *record)
{
    struct arena *arena = markdown->arena;
    string_list notes = json_strings(arena, cJSON_GetObjectItem(record, "notes"));
    string_list passed = {0};
    size_t skipped = 0;
    const cJSON *check = NULL;

    cJSON_ArrayForEach (check, cJSON_GetObjectItem(record, "checks")) {
        skipped += text_equal(json_text(check, "status"), "skip");
        if (text_equal(json_text(check, "status"), "pass") && json_text(check, "id"))
            LIST_ADD(arena, passed, markup_code(arena, json_text(check, "id")));
    }
    fprintf(markdown->out, "\n## What passed\n\n%s. Checks that did not run: %zu.\n",
            passed.count ? text_join(arena, passed, ", ") : "Nothing", skipped);
    LIST_EACH (note, notes)
        fprintf(markdown->out, "\nNote: %s\n", markup_text(arena, *note));
}

char *document_text(struct arena *arena, const cJSON *record, attachment_list attachments,
                    bool anonymized)
{
    struct text_builder builder;
    text_builder_open(&builder);
    const struct markdown markdown = {.arena = arena, .out = builder.out};

    print_opening(&markdown, record, attachments.items[0].finding);
    if (anonymized)
        fputs("Host names, user names and addresses are replaced by numbered stand-ins.\n",
              markdown.out);
    LIST_EACH (attachment, attachments)
        finding_section_print(&markdown, record, attachment);
    print_comparison(&markdown, cJSON_GetObjectItem(record, "comparison"));
    stack_section_print(&markdown, record);
    print_other_checks(&markdown, record);
    return text_builder_close(arena, &builder);
}
