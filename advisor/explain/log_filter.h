/* Turns a log's bytes into printable ASCII and line ends, however they are cut into pieces. */
#pragma once

#include <stddef.h>

enum log_filter_state {
    FILTER_TEXT,
    FILTER_RETURN,   /* after a CR, which may be half of a CRLF */
    FILTER_LATIN,    /* after the first byte of a no-break space, as web pages and mailers make */
    FILTER_ESCAPE,   /* after an ESC */
    FILTER_SEQUENCE, /* within a colour code or its like */
};

/*
 * Drops colour codes, control characters and bytes past ASCII. Tabs and no-break spaces become
 * spaces, and a CR is kept only where it ends a line alone. Writes at most `count` + 1 bytes, and
 * returns how many.
 */
size_t log_filter(enum log_filter_state *state, const char *bytes, size_t count, char *out);
