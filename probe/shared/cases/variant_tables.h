/* The variants with contiguous data: what the probe runs, and what a stand-alone program repeats.
 */
#pragma once

#include "shared/cases/variant.h"

enum call {
    CALL_PLAIN,
    CALL_ISEND,
    CALL_SENDRECV,
    CALL_FROM_LAST,
    CALL_IN_PLACE, /* Alltoallv then needs the same count both ways, so an even spread */
    CALL_PUT,
    CALL_GET,
};

/* Past 2 GiB in bytes, with a count of 8-byte elements that still fits an int. */
#define HUGE_BYTES (2 * GIB + 4104)

/* Parts of a `struct variant`. */
#define TO_THE_LARGEST .quick_bytes = QUICK_LARGEST_BYTES, .full_bytes = FULL_LARGEST_BYTES
#define TO_A_MEBIBYTE_OR_FULL .quick_bytes = MIB + 3, .full_bytes = FULL_LARGEST_BYTES
#define BYTES_WITH_GAPS(spread_) .shape = CONTIGUOUS(1), .spread = (spread_), .gap_columns = 3
#define HUGE_DOUBLES .shape = CONTIGUOUS(8), .full_bytes = HUGE_BYTES, .one_size = true
#define NO_DATA .shape = CONTIGUOUS(1), .no_data = true

static const struct variant p2p_variants[] = {
    {.name = "send", .shape = CONTIGUOUS(1), TO_THE_LARGEST},
    {.name = "isend", .call = CALL_ISEND, .shape = CONTIGUOUS(1), TO_THE_LARGEST},
    {.name = "sendrecv-unaligned",
     .call = CALL_SENDRECV,
     .shape = CONTIGUOUS(1),
     .gap_columns = 3,
     TO_THE_LARGEST},
};

static const struct variant p2p_huge_variants[] = {
    {.name = "send", HUGE_DOUBLES},
};

static const struct variant shm_variants[] = {
    {.name = "sendrecv",
     .call = CALL_SENDRECV,
     .shape = CONTIGUOUS(1),
     .quick_bytes = MIB,
     .full_bytes = MIB},
};

static const struct variant bcast_variants[] = {
    {.name = "from-first", .shape = CONTIGUOUS(1), TO_THE_LARGEST},
    {.name = "from-last-unaligned",
     .call = CALL_FROM_LAST,
     .shape = CONTIGUOUS(1),
     .gap_columns = 3,
     TO_THE_LARGEST},
};

static const struct variant bcast_huge_variants[] = {
    {.name = "from-first", HUGE_DOUBLES},
};

static const struct variant allgatherv_variants[] = {
    {.name = "even", .shape = CONTIGUOUS(1), TO_THE_LARGEST},
    {.name = "uneven-gaps", BYTES_WITH_GAPS(SPREAD_UNEVEN), TO_THE_LARGEST},
    {.name = "zero-counts", BYTES_WITH_GAPS(SPREAD_SPARSE), TO_A_MEBIBYTE_OR_FULL},
    {.name = "in-place", .call = CALL_IN_PLACE, BYTES_WITH_GAPS(SPREAD_UNEVEN), TO_THE_LARGEST},
};

static const struct variant allgatherv_huge_variants[] = {
    {.name = "in-place", .call = CALL_IN_PLACE, HUGE_DOUBLES},
};

static const struct variant alltoallv_variants[] = {
    {.name = "even", .shape = CONTIGUOUS(1), TO_THE_LARGEST},
    {.name = "uneven-gaps", BYTES_WITH_GAPS(SPREAD_UNEVEN), TO_THE_LARGEST},
    {.name = "zero-counts", BYTES_WITH_GAPS(SPREAD_SPARSE), TO_A_MEBIBYTE_OR_FULL},
    {.name = "in-place",
     .call = CALL_IN_PLACE,
     BYTES_WITH_GAPS(SPREAD_EVEN),
     TO_A_MEBIBYTE_OR_FULL},
};

static const struct variant allreduce_variants[] = {
    {.name = "int", .shape = CONTIGUOUS(sizeof(int)), TO_THE_LARGEST},
    {.name = "double-in-place",
     .call = CALL_IN_PLACE,
     .shape = CONTIGUOUS(sizeof(double)),
     TO_THE_LARGEST},
};

static const struct variant put_variants[] = {
    {.name = "put", .call = CALL_PUT, .shape = CONTIGUOUS(1), TO_THE_LARGEST},
};

static const struct variant get_variants[] = {
    {.name = "get", .call = CALL_GET, .shape = CONTIGUOUS(1), TO_THE_LARGEST},
};
