#include "exec/post_mortem.h"

#include "explain/explain.h"
#include "store/result_files.h"

#include <string.h>

/* Up to here output is only kept, so that a short job that succeeds never loads the rules. */
#define KEPT_BYTES MIB

struct post_mortem {
    struct arena *arena;
    const struct entry *entry;
    char *kept;
    size_t kept_bytes;
    bool begun;
    struct db db;
    struct explainer *explainer; /* NULL when the rules cannot be read */
};

static struct explainer *explainer_of(struct post_mortem *self)
{
    if (!self->begun && !db_load(self->arena, &self->db)) {
        self->explainer = explain_begin(self->arena, &self->db);
        explain_feed(self->explainer, self->kept, self->kept_bytes);
    }
    self->begun = true;
    return self->explainer;
}

static void on_output(void *context, const char *bytes, size_t count)
{
    struct post_mortem *self = context;
    if (!self->begun && self->kept_bytes + count <= KEPT_BYTES) {
        memcpy(self->kept + self->kept_bytes, bytes, count);
        self->kept_bytes += count;
    } else if (explainer_of(self)) {
        explain_feed(self->explainer, bytes, count);
    }
}

static void on_failure(void *context)
{
    struct post_mortem *self = context;
    if (!explainer_of(self))
        return;

    const bool stored = self->entry && self->entry->path;
    cJSON *report = stored ? cJSON_Parse(result_files_report(self->arena, self->entry)) : NULL;
    const struct explanation explanation = explain_finish(self->explainer, report);
    if (explanation.findings.count > 0) {
        fputs("mpidoctor: the command failed, and its output shows this:\n", stderr);
        explanation_print(self->arena, &explanation, stderr);
    }
    cJSON_Delete(report);
}

struct listener post_mortem_listener(struct arena *arena, const struct entry *entry)
{
    struct post_mortem *self = arena_zeroed(arena, 1, sizeof *self);
    *self = (struct post_mortem){
        .arena = arena, .entry = entry, .kept = arena_zeroed(arena, KEPT_BYTES, 1)};
    return (struct listener){.on_output = on_output, .on_failure = on_failure, .context = self};
}
