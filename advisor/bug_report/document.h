/* The bug report as Markdown. */
#pragma once

#include "bug_report/markup.h"
#include "bug_report/program.h"

/* A finding, and what goes with it into the folder. */
struct attachment {
    const cJSON *finding; /* with a `trial`, if its program was run */
    struct program program;
    const char *name; /* of the program and its script, with no suffix */
};

typedef LIST(struct attachment) attachment_list;

/* The record may have a `comparison`. */
char *document_text(struct arena *arena, const cJSON *record, attachment_list attachments,
                    bool anonymized);
