/*
 * Picks the probe's events out of a launcher's output. mpirun forwards each rank's output in
 * pieces of 4 KiB, so one rank's event can be cut in two by another's. The checksum tells a whole
 * event from a splice that happens to be JSON, and lets us put the halves together again.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define SCANNER_MOST_HALVES 16

struct scanner {
    const char *marker; /* how every event of this launch starts */
    void (*on_event)(void *context, const char *json);
    void *context;
    char *halves[SCANNER_MOST_HALVES]; /* the latest first halves that wait for their second */
    size_t next_half;
    size_t search_debt;
};

/* False when no part of the line came from the probe. */
bool scanner_add_line(struct scanner *scanner, const char *line);

/* Returns how many events were begun and never ended. */
size_t scanner_end(struct scanner *scanner);
