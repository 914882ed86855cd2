#include "settings/applied.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The record is JSON; or this, and then that JSON's bytes in hexadecimal. */
#define HEX_PREFIX "hex:"

enum {
    RECORD_SCHEMA = 1
};

cJSON *changes_to_json(settings changes)
{
    cJSON *array = cJSON_CreateArray();
    LIST_EACH (change, changes) {
        cJSON *entry = json_append_object(array);
        cJSON_AddStringToObject(entry, "name", change->name);
        json_add_text_or_null(entry, "from", change->from);
        json_add_text_or_null(entry, "to", change->to);
        json_add_text_if_any(entry, "appended", change->appended);
        cJSON_AddStringToObject(entry, "for", change->purpose);
    }
    return array;
}

bool changes_from_json(struct arena *arena, const cJSON *array, settings *changes)
{
    const cJSON *entry = NULL;
    *changes = (settings){0};
    cJSON_ArrayForEach (entry, array) {
        struct change change = {
            .name = arena_copy(arena, json_text(entry, "name")),
            .from = arena_copy(arena, json_text(entry, "from")),
            .to = arena_copy(arena, json_text(entry, "to")),
            .appended = arena_copy(arena, json_text(entry, "appended")),
            .purpose = arena_copy(arena, json_text(entry, "for")),
        };
        if (!change.name || !variable_name_is_valid(change.name) || !change.purpose)
            return false;
        LIST_ADD(arena, *changes, change);
    }
    return cJSON_IsArray(array);
}

settings applied_with_record(struct arena *arena, settings changes)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "schema", RECORD_SCHEMA);
    cJSON_AddItemToObject(root, "changes", changes_to_json(changes));
    struct change record = {.name = APPLIED_VARIABLE, .to = json_finish(arena, root, false)};
    return settings_merge(arena, changes, (settings){.items = &record, .count = changes.count > 0});
}

settings applied_with_hex_record(struct arena *arena, settings changes)
{
    const settings all = applied_with_record(arena, changes);
    LIST_EACH (change, all)
        if (text_equal(change->name, APPLIED_VARIABLE))
            change->to = arena_format(arena, HEX_PREFIX "%s", text_in_hex(arena, change->to));
    return all;
}

static const char *without_hex(struct arena *arena, const char *record)
{
    if (!text_starts_with(record, HEX_PREFIX))
        return record;
    const char *digits = record + strlen(HEX_PREFIX);
    char *text = arena_zeroed(arena, strlen(digits) / 2 + 1, 1);
    for (char *next = text; digits[0] && digits[1]; digits += 2)
        *next++ = (char)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    return text;
}

error_text applied_read(struct arena *arena, char *const *environment, settings *in_force)
{
    const char *record = environment_value(environment, APPLIED_VARIABLE);
    settings recorded = {0};

    *in_force = (settings){0};
    if (!record || !*record)
        return NULL;
    cJSON *root = cJSON_Parse(without_hex(arena, record));
    bool valid = json_count(root, "schema") == RECORD_SCHEMA &&
                 changes_from_json(arena, cJSON_GetObjectItem(root, "changes"), &recorded);
    cJSON_Delete(root);

    LIST_EACH (change, recorded) {
        /* What we appended may since have company. */
        const char *current = environment_value(environment, change->name);
        if (change->appended && current && text_mentions(current, change->appended))
            change->to = current;
        if (text_equal(current, change->to) && !settings_find(*in_force, change->name))
            LIST_ADD(arena, *in_force, *change);
    }
    return valid ? NULL
                 : APPLIED_VARIABLE " has a value that mpidoctor did not write; source the env "
                                    "file again, or unset the variable";
}

char *const *applied_undo(struct arena *arena, char *const *environment, settings in_force)
{
    settings reverse = {0};
    LIST_EACH (change, in_force)
        LIST_ADD(arena, reverse, (struct change){.name = change->name, .to = change->from});
    return reverse.count > 0 ? environment_with(arena, environment, reverse) : environment;
}
