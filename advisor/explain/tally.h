/* What the lines with anchors show of each fault. It grows with the rules, not with the log. */
#pragma once

#include "explain/anchors.h"
#include "explain/origin.h"
#include "explain/rank_set.h"

struct log_position {
    const char *file;
    size_t line;   /* from 1 */
    size_t serial; /* the order over all files, and of the pieces of a very long line */
};

struct log_line {
    struct span text;
    struct log_position position;
};

struct log_quote {
    struct log_position position;
    const char *text;
};

struct signature_tally {
    struct log_quote first;           /* has no `text` until the signature matches */
    LIST(struct rule_tally *) rivals; /* all that matched that line */
};

struct clue_tally {
    bool counts;
    struct log_position position; /* of the line that counts, or else of the latest */
    char *text;
};

struct rule_tally {
    const struct rule *rule;
    struct signature_tally *signatures;
    struct clue_tally *clues;
    LIST(struct log_quote) following;
    struct log_position latest;
    size_t lines;
    struct number_set ranks;
    struct number_set missing_ranks;
    struct number_set hosts;
};

/* A signature whose message goes on over the next lines. */
struct continuation {
    struct rule_tally *tally;
    struct regex *regex;
    long label; /* the rank that the launcher puts before these lines, or -1 */
    size_t interruptions;
};

struct log_tally {
    struct arena *arena;
    LIST(struct rule_tally) rules;
    struct host_table hosts;

    /* The current line. */
    struct rule_tally **matched;
    size_t matched_count;
    struct signature_tally **new_signatures;
    size_t new_count;
    struct log_origin origin;

    struct continuation *continuations; /* at most one for each rule */
    size_t continuation_count;
};

struct log_tally *tally_new(struct arena *arena, const struct db *db);

/* Give every anchor of a line, then end it. `place` is the anchor's, within the line's text. */
void tally_anchor(struct log_tally *tally, const struct log_line *line, struct anchor *anchor,
                  const char *place);
void tally_end_line(struct log_tally *tally);

/* While there are sequels, each line must come here, before its anchors do. */
void tally_continuations(struct log_tally *tally, const struct log_line *line);
