#include "bug_report/document.h"

#include "base/text.h"
#include "bug_report/launch_script.h"

enum {
    MOST_NAMES = 8,
    MOST_OUTPUT_LINES = 30,
};

static const char *size_at(struct arena *arena, const cJSON *evidence, const char *key)
{
    const long long bytes = json_count(evidence, key);
    return bytes < 0 ? NULL : text_grouped(arena, (size_t)bytes);
}

static const char *names_at(struct arena *arena, const cJSON *evidence, const char *key)
{
    string_list names = record_strings(arena, cJSON_GetObjectItem(evidence, key));
    return markup_text(arena, text_join_some(arena, names, MOST_NAMES));
}

static const char *remarks_on(struct arena *arena, const struct failing_case *failing)
{
    const char *again = size_at(arena, failing->evidence, "passes_again_bytes");
    const char *others = names_at(arena, failing->evidence, "other_variants");
    const char *waiting = names_at(arena, failing->evidence, "waiting_ranks");
    const char *call = json_text(failing->evidence, "call");
    const char *stalled_in = call ? call : json_text(failing->evidence, "phase");
    const cJSON *launches = cJSON_GetObjectItem(failing->evidence, "launches");
    string_list remarks = {0};

    if (cJSON_IsTrue(cJSON_GetObjectItem(failing->evidence, "threshold_exact")))
        LIST_ADD(arena, remarks, "exact threshold");
    if (again)
        LIST_ADD(arena, remarks, arena_format(arena, "not monotonic: %s passes", again));
    if (failing->intermittent)
        LIST_ADD(arena, remarks, "intermittent");
    if (json_count(launches, "tried") > 1)
        LIST_ADD(arena, remarks,
                 arena_format(arena, "in %lld of %lld launches", json_count(launches, "failed"),
                              json_count(launches, "tried")));
    if (stalled_in)
        LIST_ADD(arena, remarks,
                 arena_format(arena, "stalled in: %s", markup_text(arena, stalled_in)));
    if (*waiting)
        LIST_ADD(arena, remarks, arena_format(arena, "ranks kept waiting: %s", waiting));
    if (*others)
        LIST_ADD(arena, remarks, arena_format(arena, "also %s", others));
    return text_join(arena, remarks, "; ");
}

static void print_output(const struct sheet *sheet, const cJSON *parent)
{
    string_list lines = record_strings(sheet->arena, cJSON_GetObjectItem(parent, "output"));
    if (lines.count > MOST_OUTPUT_LINES) {
        lines.items[MOST_OUTPUT_LINES] = "...";
        lines.count = MOST_OUTPUT_LINES + 1;
    }
    if (lines.count > 0)
        markup_block(sheet, "text", lines);
}

static void print_cases(const struct sheet *sheet, case_list cases)
{
    struct arena *arena = sheet->arena;
    if (cases.count == 0)
        return;
    fputs("\n### What fails\n\nA size is the bytes of the largest block that one rank sends to "
          "another.\n",
          sheet->out);
    markup_table(sheet, "check,case,symptom,fails at,passes at,ranks,hosts,remarks");
    LIST_EACH (failing, cases)
        MARKUP_ROW(sheet, markup_code(arena, failing->id), markup_code(arena, failing->variant),
                   markup_text(arena, json_text(failing->evidence, "symptom")),
                   size_at(arena, failing->evidence, "threshold_bytes"),
                   size_at(arena, failing->evidence, "passing_bytes"),
                   names_at(arena, failing->evidence, "ranks"),
                   names_at(arena, failing->evidence, "hosts"), remarks_on(arena, failing));

    const cJSON *evidence = cases.items[0].evidence;
    if (json_text(evidence, "detail"))
        fprintf(sheet->out, "\nSeen: %s\n", markup_text(arena, json_text(evidence, "detail")));
    print_output(sheet, evidence);
}

static void print_trial(const struct sheet *sheet, const cJSON *trial)
{
    const char *result = markup_text(sheet->arena, json_text(trial, "result"));
    const char *cured = markup_text(sheet->arena, json_text(trial, "with_cure"));

    if (!result) {
        fputs("\nThe program itself was not run for this report (`mpidoctor report --run` does "
              "that).\n",
              sheet->out);
        return;
    }
    fprintf(sheet->out, "\nRun for this report, it %s.", result);
    if (cured)
        fprintf(sheet->out, " With the cure, it %s.", cured);
    fputc('\n', sheet->out);
    print_output(sheet, trial);
}

static void print_program(const struct sheet *sheet, const cJSON *record,
                          const struct exhibit *exhibit)
{
    struct arena *arena = sheet->arena;
    const struct program *program = &exhibit->program;

    fputs("\n### To reproduce\n\n", sheet->out);
    if (!program->text) {
        fprintf(sheet->out, "There is no stand-alone program for this fault: %s.\n",
                markup_text(arena, program->why_none));
        return;
    }
    fprintf(sheet->out,
            "`%s.c` needs only `mpicc`%s. It runs: %s. It prints `right` on a sound stack.%s\n",
            exhibit->name, program->uses_gpu ? " and the CUDA driver" : "",
            markup_text(arena, program->title),
            program->may_pass ? " The fault comes and goes, so it may take several launches." : "");
    markup_block(sheet, "sh",
                 launch_script_commands(arena, record, exhibit->finding, exhibit->name, program));
    fprintf(sheet->out, "\n`sh %s.sh` does the same.", exhibit->name);
    if (finding_json_cure(arena, record, exhibit->finding).count > 0)
        fprintf(sheet->out, " `sh %s.sh cure` adds the cure.", exhibit->name);
    fputc('\n', sheet->out);
    print_trial(sheet, cJSON_GetObjectItem(exhibit->finding, "trial"));
}

static void print_attempt(const struct sheet *sheet, const cJSON *attempt, const char *otherwise)
{
    struct arena *arena = sheet->arena;
    const cJSON *cost = cJSON_GetObjectItem(attempt, "cost");
    const settings changes = record_settings(arena, cJSON_GetObjectItem(attempt, "env"));
    const char *remark = markup_text(arena, json_text(attempt, "reason"));

    if (cost)
        remark =
            arena_format(arena, "bandwidth %+.0f%%, latency %+.0f%%",
                         0 - cJSON_GetNumberValue(cJSON_GetObjectItem(cost, "bandwidth_percent")),
                         cJSON_GetNumberValue(cJSON_GetObjectItem(cost, "latency_percent")));
    MARKUP_ROW(sheet, markup_code(arena, settings_describe(arena, changes)),
               markup_text(arena, json_text(attempt, "text")),
               cJSON_IsTrue(cJSON_GetObjectItem(attempt, "verified")) ? "**cures it**" : otherwise,
               remark);
}

static void print_attempts(const struct sheet *sheet, const cJSON *finding)
{
    const cJSON *rejected = cJSON_GetObjectItem(finding, "rejected");
    const cJSON *attempt = NULL;
    json_list remedies = {0};

    /* The advice to write this very report is none for its reader. */
    cJSON_ArrayForEach (attempt, cJSON_GetObjectItem(finding, "remedies"))
        if (!text_starts_with(json_text(attempt, "text") ? json_text(attempt, "text") : "",
                              "run 'mpidoctor report"))
            LIST_ADD(sheet->arena, remedies, attempt);
    fputs("\n### What was tried\n", sheet->out);
    if (remedies.count == 0 && cJSON_GetArraySize(rejected) == 0) {
        fputs("\nNothing: no remedy is known.\n", sheet->out);
        return;
    }
    markup_table(sheet, "setting,remedy,result,remarks");
    cJSON_ArrayForEach (attempt, rejected)
        print_attempt(sheet, attempt, "rejected");
    LIST_EACH (remedy, remedies)
        print_attempt(sheet, *remedy, "not tried");
}

void finding_section_print(const struct sheet *sheet, const cJSON *record,
                           const struct exhibit *exhibit)
{
    struct arena *arena = sheet->arena;
    const cJSON *finding = exhibit->finding;
    const char *fault = markup_code(arena, json_text(finding, "fault"));
    const settings under = record_settings(arena, cJSON_GetObjectItem(finding, "seen_under"));
    string_list links = record_strings(arena, cJSON_GetObjectItem(finding, "links"));

    fprintf(sheet->out, "\n## %s %s\n\n", finding_json_is_warning(finding) ? "Warning" : "Fault",
            fault ? fault : "");
    if (json_text(finding, "summary"))
        fprintf(sheet->out, "- Diagnosis: %s\n", markup_text(arena, json_text(finding, "summary")));
    if (json_text(finding, "layer"))
        fprintf(sheet->out, "- Layer: %s\n", markup_text(arena, json_text(finding, "layer")));
    if (under.count > 0)
        fprintf(sheet->out, "- Shows only under %s, the cure of another fault\n",
                markup_code(arena, settings_describe(arena, under)));
    LIST_EACH (link, links)
        fprintf(sheet->out, "- See %s\n", markup_text(arena, *link));
    print_cases(sheet, record_cases(arena, record, finding));
    print_program(sheet, record, exhibit);
    print_attempts(sheet, finding);
}
