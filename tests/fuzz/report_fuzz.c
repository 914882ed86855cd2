/* The JSON report of a check, as `report` and `explain` read it back. Nothing is launched. */
#include "fuzz.h"

#include "base/text.h"
#include "bug_report/anonymize.h"
#include "bug_report/document.h"
#include "bug_report/launch_script.h"
#include "explain/explain.h"

#include <string.h>

static void explain_with(struct arena *arena, const cJSON *record)
{
    static const char log[] = "[a:1] *** Process received signal ***\n";
    struct explainer *explainer = explain_begin(arena, fuzz_db());
    explain_feed(explainer, log, strlen(log));
    const struct explanation explanation = explain_finish(explainer, record);
    fuzz_require_json(explanation_to_json(arena, &explanation));
}

void fuzz_one(struct arena *arena, const char *text, size_t bytes)
{
    cJSON *record = NULL;
    if (record_read(arena, fuzz_file(arena, text, bytes), &record))
        return;
    if (bytes % 8 == 0)
        explain_with(arena, record);

    const json_list findings = record_findings(arena, record);
    const bool anonymized = bytes % 2 == 0;
    attachment_list attachments = {0};
    LIST_EACH (finding, findings) {
        const struct program program =
            program_for(arena, SOURCE_DIR "/advisor/bug_report/templates", record, *finding);
        REQUIRE(program.text || program.why_none);
        environment_of_check(arena, record, *finding, true);
        LIST_ADD(arena, attachments,
                 (struct attachment){*finding, program, program.text ? "reproducer" : NULL});
    }
    if (anonymized)
        anonymize_record(
            arena, record,
            &(struct identity){.users = text_split(arena, "user", " "), .home = "/home/user"});
    LIST_EACH (attachment, attachments)
        if (attachment->name)
            launch_script_text(arena, record, attachment->finding, attachment->name,
                               &attachment->program);
    if (attachments.count > 0)
        document_text(arena, record, attachments, anonymized);
    cJSON_Delete(record);
}
