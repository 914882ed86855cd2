/* The launch line up to the program, and what it asks for. */
#pragma once

#include "stack/mpicc.h"

#include <stdbool.h>

struct launcher {
    string_list words;
    bool is_default;   /* ours, and not the line that the user runs jobs with */
    int ranks;         /* 0 when the line does not say */
    string_list hosts; /* those that must each get a rank; none when the line leaves it open */
    string_list named_hosts; /* all that it may use, as far as we know them */
    bool is_srun;
    const char *mpi_type; /* srun's --mpi, or NULL */
};

/* Splits --launcher as a shell would, but runs no command. */
error_text launcher_parse(struct arena *arena, const char *line, struct launcher *launcher);

typedef LIST(struct launcher) launcher_list;

/* Those of `names` that are sure to be different hosts. */
string_list launcher_distinct_hosts(struct arena *arena, string_list names);

/* An srun line with this --mpi in place of its own. */
struct launcher launcher_with_mpi_type(struct arena *arena, const struct launcher *launcher,
                                       const char *type);

const char *launcher_describe(struct arena *arena, const struct launcher *launcher);
