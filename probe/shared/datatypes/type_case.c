#include "shared/datatypes/type_case.h"

#include <stdlib.h>
#include <string.h>

const struct type_call_info type_calls[TYPE_CALL_COUNT] = {
    [TYPE_CALL_PACK] = {.name = "pack",
                        .words = {"MPI_Pack of", "unpacked as"},
                        .whole_types = true},
    [TYPE_CALL_SEND] = {.name = "send", .words = {"MPI_Isend of", "received as"}},
    [TYPE_CALL_STATUS] = {.name = "status", .words = {"MPI_Isend of", "received and counted as"}},
    [TYPE_CALL_PACKED] = {.name = "packed",
                          .words = {"MPI_Pack of", "sent as MPI_PACKED and received as"}},
    [TYPE_CALL_BOTTOM] = {.name = "bottom",
                          .words = {"MPI_Isend from MPI_BOTTOM of", "received at MPI_BOTTOM as"}},
    [TYPE_CALL_FREED] = {.name = "freed",
                         .words = {"MPI_Isend of",
                                   "with both types freed before the wait, to MPI_Irecv of"}},
    [TYPE_CALL_ALLGATHER] = {.name = "allgather",
                             .words = {"MPI_Allgather of", "received as"},
                             .whole_types = true,
                             .block_per_rank = {false, true}},
    [TYPE_CALL_ALLTOALLV] = {.name = "alltoallv",
                             .words = {"MPI_Alltoallv of", "received as"},
                             .whole_types = true,
                             .block_per_rank = {true, true}},
};

bool type_case_name(const struct type_case *type_case, char name[VARIANT_NAME_BYTES])
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        abort();
    fprintf(out, "%s/%d", type_calls[type_case->call].name, type_case->count);
    for (int side = 0; side < SIDE_COUNT; side++) {
        fputc('/', out);
        type_tree_print(&type_case->types[side], out);
    }
    const bool fits = fclose(out) == 0 && length < VARIANT_NAME_BYTES;
    if (fits)
        memcpy(name, text, length + 1);
    free(text);
    return fits;
}

bool type_case_parse(const char *name, struct type_case *type_case)
{
    char copy[VARIANT_NAME_BYTES];
    char *rest = copy;

    if (!memccpy(copy, name, '\0', sizeof copy))
        return false;
    const char *call = strsep(&rest, "/");
    const char *count = strsep(&rest, "/");
    char *send = strsep(&rest, "/");

    *type_case = (struct type_case){0};
    while (strcmp(type_calls[type_case->call].name, call) != 0)
        if (++type_case->call == TYPE_CALL_COUNT)
            return false;
    return rest && type_number_parse(count, &type_case->count) && type_case->count >= 0 &&
           type_tree_parse(send, &type_case->types[SIDE_SEND]) &&
           type_tree_parse(rest, &type_case->types[SIDE_RECEIVE]);
}
