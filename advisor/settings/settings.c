#include "settings/settings.h"

#include "base/text.h"
#include "settings/variables.h"

#include <ctype.h>
#include <string.h>

const char *edit_op_name(enum edit_op op)
{
    static const char *const names[EDIT_OP_COUNT] = {
        [EDIT_SET] = "set",       [EDIT_UNSET] = "unset",   [EDIT_ADD] = "add",
        [EDIT_REMOVE] = "remove", [EDIT_APPEND] = "append",
    };
    return names[op];
}

bool variable_name_is_valid(const char *name)
{
    if (!*name || isdigit((unsigned char)*name))
        return false;
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return *name == '\0';
}

static const char *value_in_entry(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *environment_value(char *const *environment, const char *name)
{
    const char *value = NULL;
    for (; *environment && !value; environment++)
        value = value_in_entry(*environment, name);
    return value;
}

char **environment_with(struct arena *arena, char *const *environment, settings changes)
{
    string_list entries = {0};
    for (; *environment; environment++) {
        bool changed = false;
        LIST_EACH (change, changes)
            changed = changed || value_in_entry(*environment, change->name);
        if (!changed)
            LIST_ADD(arena, entries, *environment);
    }
    LIST_EACH (change, changes)
        if (change->to)
            LIST_ADD(arena, entries, arena_format(arena, "%s=%s", change->name, change->to));
    return strings_to_argv(arena, entries);
}

const struct change *settings_find(settings changes, const char *name)
{
    LIST_EACH (change, changes)
        if (strcmp(change->name, name) == 0)
            return change;
    return NULL;
}

settings settings_merge(struct arena *arena, settings base, settings more)
{
    settings merged = {0};
    LIST_EACH (change, base)
        if (!settings_find(more, change->name))
            LIST_ADD(arena, merged, *change);
    LIST_EACH (change, more) {
        const struct change *earlier = settings_find(base, change->name);
        struct change combined = *change;
        if (earlier) {
            combined.from = earlier->from;
            combined.appended = NULL;
        }
        LIST_ADD(arena, merged, combined);
    }
    return merged;
}

/* False when the list would select nothing. */
static bool edit_selection(struct arena *arena, const struct edit *edit, const char **value)
{
    const char *list = *value;
    bool selects_all = !list || !*list || strcmp(list, "all") == 0;
    bool excludes = selects_all || *list == '^';
    bool must_be_named = excludes == (edit->op == EDIT_REMOVE);
    string_list names = text_split(arena, selects_all ? "" : list + excludes, ",");
    string_list edited = {0};

    if (strings_contain(names, edit->value) == must_be_named)
        return true;
    LIST_EACH (name, names)
        if (strcmp(*name, edit->value) != 0)
            LIST_ADD(arena, edited, *name);
    if (must_be_named)
        LIST_ADD(arena, edited, edit->value);
    *value = edited.count == 0
                 ? NULL
                 : arena_format(arena, "%s%s", excludes ? "^" : "", text_join(arena, edited, ","));
    return edited.count > 0 || excludes;
}

const char *options_with(struct arena *arena, const char *list, const char *options)
{
    if (!list || !*list)
        return options;
    bool present = strstr(arena_format(arena, " %s ", list), arena_format(arena, " %s ", options));
    return present ? list : arena_format(arena, "%s %s", list, options);
}

/* False when the user's value is in the way. */
static bool apply_edit(struct arena *arena, const struct edit *edit, bool set_by_user,
                       const char **value)
{
    switch (edit->op) {
    case EDIT_SET:
        if (set_by_user && !text_equal(*value, edit->value))
            return false;
        *value = edit->value;
        return true;
    case EDIT_UNSET:
        *value = NULL;
        return true;
    case EDIT_APPEND:
        *value = options_with(arena, *value, edit->value);
        return true;
    default:
        return edit_selection(arena, edit, value);
    }
}

error_text settings_resolve(struct arena *arena, char *const *environment, settings base,
                            edit_list edits, const char *purpose, settings *changes)
{
    *changes = (settings){0};
    LIST_EACH (edit, edits) {
        settings so_far = settings_merge(arena, base, *changes);
        const struct change *ours = settings_find(so_far, edit->name);
        const char *current = ours ? ours->to : environment_value(environment, edit->name);
        struct change change = {
            .name = edit->name,
            .from = current,
            .to = current,
            .appended = edit->op == EDIT_APPEND ? edit->value : NULL,
            .purpose = purpose,
        };
        if (!apply_edit(arena, edit, current && (!ours || ours->from), &change.to)) {
            *changes = (settings){0};
            return arena_format(
                arena,
                "you have set %s=%s, which conflicts with the remedy \"%s %s\"; change or unset it",
                edit->name,
                text_printable(
                    arena, current ? variable_public_value(arena, edit->name, current) : "", 100),
                edit_op_name(edit->op), edit->value);
        }
        if (!text_equal(change.to, current))
            *changes = settings_merge(arena, *changes, (settings){.items = &change, .count = 1});
    }
    return NULL;
}

const char *settings_describe(struct arena *arena, settings changes)
{
    string_list pieces = {0};
    LIST_EACH (change, changes)
        LIST_ADD(arena, pieces,
                 change->to ? arena_format(arena, "%s=%s", change->name,
                                           text_shell_word(arena, change->to))
                            : arena_format(arena, "unset %s", change->name));
    return text_printable(arena, text_join(arena, pieces, ", "), 1000);
}
