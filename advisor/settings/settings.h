/* Edits to the environment, and what they come to given the user's own values. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/*
 * ADD and REMOVE are for the lists that select components (UCX_TLS, OMPI_MCA_btl): commas between
 * names, a leading ^ to exclude them, and everything selected when the variable is unset.
 */
enum edit_op {
    EDIT_SET,
    EDIT_UNSET,
    EDIT_ADD,
    EDIT_REMOVE,
    EDIT_APPEND, /* to a list of options with spaces between them, such as PETSC_OPTIONS */
    EDIT_OP_COUNT,
};

struct edit {
    enum edit_op op;
    const char *name;
    const char *value;
    const char *fact; /* instead of `value`: the fact that supplies it */
};

typedef LIST(struct edit) edit_list;

struct change {
    const char *name;
    const char *from; /* NULL is unset, here and in `to` */
    const char *to;
    const char *appended; /* what EDIT_APPEND added, if the change is no more than that */
    const char *purpose;  /* the id of the fault or the application */
};

/* At most one change for each name. */
typedef LIST(struct change) settings;

const char *edit_op_name(enum edit_op op);
bool variable_name_is_valid(const char *name);

const char *environment_value(char *const *environment, const char *name);
char **environment_with(struct arena *arena, char *const *environment, settings changes);

/* What EDIT_APPEND makes of `list`, which may be NULL. */
const char *options_with(struct arena *arena, const char *list, const char *options);

const struct change *settings_find(settings changes, const char *name);

/* A new list: `base`, then `more` on top of it. */
settings settings_merge(struct arena *arena, settings base, settings more);

/*
 * What `edits` would change in an environment that has `base` applied. A value that the user set
 * is never overwritten: the error then says which one is in the way.
 */
error_text settings_resolve(struct arena *arena, char *const *environment, settings base,
                            edit_list edits, const char *purpose, settings *changes);

/* Such as "A=1, unset B". */
const char *settings_describe(struct arena *arena, settings changes);
