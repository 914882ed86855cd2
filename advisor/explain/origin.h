/* Who printed a line, by the prefixes of launchers, libraries and frameworks. */
#pragma once

#include "rules/regex.h"

struct log_origin {
    long rank;        /* -1 when the line does not say */
    struct span host; /* has no `start` when the line does not say */
    long label;       /* the number that the launcher put in front, or -1 */
    const char *label_end;
};

/* The byte at `line.end` must be readable, and text must go on to a line end or a NUL. */
struct log_origin origin_of(struct span line);

/* Behind a tag such as "[1,0]<stderr>:" at `text`, or `text` itself. */
const char *origin_skip_tag(const char *text);

/* Whether the start of a line is only prefixes, and none of the message. */
bool origin_is_prefix(struct span start);

/* The number at `*text`, which is moved behind it; -1 when there is none. */
long origin_read_number(const char **text);
