#include "bug_report/document.h"

#include "base/text.h"
#include "bug_report/launch_script.h"

static void print_opening(const struct sheet *sheet, const cJSON *record, const cJSON *finding)
{
    struct arena *arena = sheet->arena;
    const char *mpi =
        markup_text(arena, cJSON_GetStringValue(record_at(arena, record, "stack/mpi")));
    const char *time = markup_text(arena, json_text(record, "time"));
    const char *version = markup_text(arena, json_text(record, "version"));
    case_list cases = record_cases(arena, record, finding);

    fprintf(sheet->out, "# %s: ", mpi ? mpi : "MPI");
    if (cases.count > 0) {
        const char *symptom = json_text(cases.items[0].evidence, "symptom");
        fprintf(sheet->out, "%s in %s\n",
                text_equal(symptom, "wrong-data") ? "wrong data"
                : symptom                         ? markup_text(arena, symptom)
                                                  : "a fault",
                markup_text(arena, cases.items[0].id));
    } else {
        fputs("a required capability is missing\n", sheet->out);
    }
    fprintf(sheet->out, "\n" WRITTEN_BY ", from a check%s%s%s%s whose verdict was: %s.\n",
            version ? " by version " : "", version ? version : "", time ? " at " : "",
            time ? time : "", markup_text(arena, json_text(record, "verdict")));
}

static void print_compared_check(const struct sheet *sheet, const cJSON *check)
{
    struct arena *arena = sheet->arena;
    const char *status = json_text(check, "status");
    const char *detail = json_text(check, "detail");

    MARKUP_ROW(sheet, markup_code(arena, json_text(check, "id")),
               text_equal(status, "pass")   ? "passes"
               : text_equal(status, "fail") ? "fails too"
                                            : "not tested",
               markup_code(arena, json_text(check, "variant")),
               markup_text(arena, detail ? detail : json_text(check, "reason")));
}

static void print_comparison(const struct sheet *sheet, const cJSON *comparison)
{
    struct arena *arena = sheet->arena;
    const char *mpi = markup_text(arena, json_text(comparison, "mpi"));
    const cJSON *check = NULL;

    fputs("\n## Another MPI\n\n", sheet->out);
    if (!mpi) {
        fputs("None was tried (`mpidoctor report --compare-mpicc` does that).\n", sheet->out);
        return;
    }
    if (json_text(comparison, "reason")) {
        fprintf(sheet->out, "%s could not be tested:\n", mpi);
        markup_block(sheet, "", text_split(arena, json_text(comparison, "reason"), "\n"));
        return;
    }
    string_list hosts = record_strings(arena, cJSON_GetObjectItem(comparison, "hosts"));
    fprintf(sheet->out, "%s, with %lld ranks on %s, launched by %s:\n", mpi,
            json_count(comparison, "ranks"), markup_text(arena, text_join_some(arena, hosts, 8)),
            markup_code(arena, record_launch_line(arena, comparison)));
    markup_table(sheet, "check,result,case,detail");
    cJSON_ArrayForEach (check, cJSON_GetObjectItem(comparison, "checks"))
        print_compared_check(sheet, check);
    if (json_text(comparison, "unlike"))
        fprintf(sheet->out, "\n**This is no fair comparison:** %s.\n",
                markup_text(arena, json_text(comparison, "unlike")));
}

static void print_other_checks(const struct sheet *sheet, const cJSON *record)
{
    struct arena *arena = sheet->arena;
    string_list notes = record_strings(arena, cJSON_GetObjectItem(record, "notes"));
    string_list passed = {0};
    size_t skipped = 0;
    const cJSON *check = NULL;

    cJSON_ArrayForEach (check, cJSON_GetObjectItem(record, "checks")) {
        skipped += text_equal(json_text(check, "status"), "skip");
        if (text_equal(json_text(check, "status"), "pass") && json_text(check, "id"))
            LIST_ADD(arena, passed, markup_code(arena, json_text(check, "id")));
    }
    fprintf(sheet->out, "\n## What passed\n\n%s. Checks that did not run: %zu.\n",
            passed.count ? text_join(arena, passed, ", ") : "Nothing", skipped);
    LIST_EACH (note, notes)
        fprintf(sheet->out, "\nNote: %s\n", markup_text(arena, *note));
}

char *document_text(struct arena *arena, const cJSON *record, exhibit_list exhibits,
                    bool anonymized)
{
    struct draft draft;
    draft_open(&draft);
    const struct sheet sheet = {.arena = arena, .out = draft.out};

    print_opening(&sheet, record, exhibits.items[0].finding);
    if (anonymized)
        fputs("Host names, user names and addresses are replaced by numbered stand-ins.\n",
              sheet.out);
    LIST_EACH (exhibit, exhibits)
        finding_section_print(&sheet, record, exhibit);
    print_comparison(&sheet, cJSON_GetObjectItem(record, "comparison"));
    stack_section_print(&sheet, record);
    print_other_checks(&sheet, record);
    return draft_close(arena, &draft);
}
