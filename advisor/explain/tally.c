#include "explain/tally.h"

#include <string.h>

enum {
    LONGEST_QUOTE = 400,
    QUOTE_BYTES = LONGEST_QUOTE + sizeof "......",
    MOST_FOLLOWING_QUOTES = 4,
    MOST_INTERRUPTIONS = 100,
};

struct log_tally *tally_new(struct arena *arena, const struct db *db)
{
    struct log_tally *tally = arena_zeroed(arena, 1, sizeof *tally);
    size_t signatures = 0;

    tally->arena = arena;
    LIST_EACH (rule, db->rules) {
        struct rule_tally entry = {.rule = rule};
        entry.signatures =
            arena_zeroed(arena, rule->log.signatures.count, sizeof *entry.signatures);
        entry.clues = arena_zeroed(arena, rule->log.clues.count, sizeof *entry.clues);
        LIST_ADD(arena, tally->rules, entry);
        signatures += rule->log.signatures.count;
    }
    tally->matched = arena_zeroed(arena, db->rules.count, sizeof *tally->matched);
    tally->new_signatures = arena_zeroed(arena, signatures, sizeof *tally->new_signatures);
    tally->continuations = arena_zeroed(arena, db->rules.count, sizeof *tally->continuations);
    return tally;
}

/* Of a long line, the part around `place`. */
static char *write_excerpt(char *out, struct span text, const char *place)
{
    while (text.end > place && text.end[-1] == ' ')
        text.end--;
    struct span part = text;
    if (span_length(text) > LONGEST_QUOTE && place - text.start > LONGEST_QUOTE / 2)
        part.start = place - LONGEST_QUOTE / 4;
    if (span_length(part) > LONGEST_QUOTE)
        part.end = part.start + LONGEST_QUOTE;
    char *end = stpcpy(out, part.start > text.start ? "..." : "");
    stpcpy(mempcpy(end, part.start, span_length(part)), part.end < text.end ? "..." : "");
    return out;
}

static struct log_quote quote_of(struct log_tally *tally, const struct log_line *line,
                                 const char *place)
{
    return (struct log_quote){
        line->position,
        write_excerpt(arena_zeroed(tally->arena, QUOTE_BYTES, 1), line->text, place)};
}

static bool is_within(struct log_position earlier, struct log_position later, size_t lines)
{
    return earlier.file == later.file && later.line - earlier.line <= lines;
}

/* Numbers, and ranges such as "4-7". */
static void add_numbers(struct arena *arena, struct number_set *set, struct span text)
{
    for (const char *at = text.start; at < text.end; at++) {
        const long first = origin_read_number(&at);
        long last = first;
        if (first >= 0 && at + 1 < text.end && *at == '-') {
            at++;
            last = origin_read_number(&at);
            last = last < first || last - first > MOST_HOSTS ? first : last;
        }
        for (long number = first; first >= 0 && number <= last; number++)
            number_set_add(arena, set, (size_t)number);
    }
}

static void add_captures(struct log_tally *tally, struct rule_tally *entry,
                         const struct captures *captures)
{
    add_numbers(tally->arena, &entry->ranks, captures->rank);
    add_numbers(tally->arena, &entry->missing_ranks, captures->missing);
    hosts_add(tally->arena, &tally->hosts, &entry->hosts, captures->host);
}

static void await_sequel(struct log_tally *tally, struct rule_tally *entry, struct regex *regex)
{
    size_t i = 0;
    while (i < tally->continuation_count && tally->continuations[i].tally != entry)
        i++;
    tally->continuation_count += i == tally->continuation_count;
    tally->continuations[i] =
        (struct continuation){.tally = entry, .regex = regex, .label = tally->origin.label};
}

static void count_line(struct log_tally *tally, struct rule_tally *entry,
                       const struct log_line *line)
{
    if (tally->matched_count == 0)
        tally->origin = origin_of(line->text);
    tally->matched[tally->matched_count++] = entry;
    entry->latest = line->position;
    entry->lines++;
    for (size_t i = 0; i < entry->rule->log.clues.count; i++) {
        struct clue_tally *clue = &entry->clues[i];
        if (clue->text && !clue->counts)
            clue->counts =
                is_within(clue->position, line->position, entry->rule->log.clues.items[i].within);
    }
}

static void try_signature(struct log_tally *tally, const struct anchor_use *use,
                          const struct log_line *line, const char *place)
{
    struct rule_tally *entry = &tally->rules.items[use->rule];
    const struct log_signature *signature = &entry->rule->log.signatures.items[use->index];
    struct signature_tally *seen = &entry->signatures[use->index];
    struct captures captures = {0};

    if (signature->regex && !regex_matches(signature->regex, line->text, &captures))
        return;
    if (entry->latest.serial != line->position.serial)
        count_line(tally, entry, line);
    if (!seen->first.text) {
        seen->first = quote_of(tally, line, place);
        tally->new_signatures[tally->new_count++] = seen;
    }
    if (!captures.rank.start && tally->origin.rank >= 0)
        number_set_add(tally->arena, &entry->ranks, (size_t)tally->origin.rank);
    if (!captures.host.start)
        captures.host = tally->origin.host;
    add_captures(tally, entry, &captures);
    if (signature->following)
        await_sequel(tally, entry, signature->following);
}

/* Returns whether the clue counts by now. */
static bool try_clue(struct log_tally *tally, const struct anchor_use *use,
                     const struct log_line *line, const char *place)
{
    struct rule_tally *entry = &tally->rules.items[use->rule];
    const struct log_clue *clue = &entry->rule->log.clues.items[use->index];
    struct clue_tally *seen = &entry->clues[use->index];
    struct captures captures;

    if (seen->counts || (clue->regex && !regex_matches(clue->regex, line->text, &captures)))
        return seen->counts;
    if (!seen->text)
        seen->text = arena_zeroed(tally->arena, QUOTE_BYTES, 1);
    write_excerpt(seen->text, line->text, place);
    seen->position = line->position;
    seen->counts = clue->within == 0 || is_within(entry->latest, line->position, clue->within);
    return seen->counts;
}

void tally_anchor(struct log_tally *tally, const struct log_line *line, struct anchor *anchor,
                  const char *place)
{
    bool settled = true;
    LIST_EACH (use, anchor->uses) {
        if (!use->is_clue)
            try_signature(tally, use, line, place);
        settled &= use->is_clue && try_clue(tally, use, line, place);
    }
    anchor->retired = settled;
}

void tally_end_line(struct log_tally *tally)
{
    for (size_t i = 0; i < tally->new_count; i++)
        for (size_t j = 0; j < tally->matched_count; j++)
            LIST_ADD(tally->arena, tally->new_signatures[i]->rivals, tally->matched[j]);
    tally->new_count = 0;
    tally->matched_count = 0;
}

/* Returns whether the message may go on. Other ranks' lines can come in between. */
static bool continue_sequel(struct log_tally *tally, struct continuation *continuation,
                            const struct log_line *line)
{
    struct span text = line->text;
    struct captures captures;

    if (continuation->label >= 0) {
        const struct log_origin origin = origin_of(text);
        if (origin.label_end && origin.label != continuation->label)
            return ++continuation->interruptions < MOST_INTERRUPTIONS;
        text.start =
            origin.label_end && origin.label_end <= text.end ? origin.label_end : text.start;
    }
    if (!regex_matches(continuation->regex, text, &captures))
        return false;
    add_captures(tally, continuation->tally, &captures);
    if (continuation->tally->following.count < MOST_FOLLOWING_QUOTES)
        LIST_ADD(tally->arena, continuation->tally->following, quote_of(tally, line, text.start));
    return true;
}

void tally_continuations(struct log_tally *tally, const struct log_line *line)
{
    size_t kept = 0;
    for (size_t i = 0; i < tally->continuation_count; i++)
        if (continue_sequel(tally, &tally->continuations[i], line))
            tally->continuations[kept++] = tally->continuations[i];
    tally->continuation_count = kept;
}
