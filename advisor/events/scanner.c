#include "events/scanner.h"

#include "shared/protocol/events.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define NOT_FOUND ((size_t)-1)

/*
 * A second half may start anywhere in a line, so mending is a search. Each byte of output pays for
 * so much of it, and no output can cost more. A half that goes unmended is a lost event.
 */
enum {
    SEARCHED_PER_BYTE = 64,
    MOST_SEARCH_DEBT = 1 << 24,
};

/* How far into `text` its first checksum lies, if that is whole. */
static size_t find_seal(const char *text, size_t length)
{
    const char *seal = memmem(text, length, EVENT_SEAL_START, strlen(EVENT_SEAL_START));
    return seal && (size_t)(seal - text) + EVENT_SEAL_BYTES <= length ? (size_t)(seal - text)
                                                                      : NOT_FOUND;
}

static bool deliver_if_whole(const struct scanner *scanner, const char *text, size_t length)
{
    char seal[EVENT_SEAL_BYTES + 1];
    size_t body = find_seal(text, length);
    if (body == NOT_FOUND || strncmp(text, scanner->marker, strlen(scanner->marker)) != 0)
        return false;
    event_seal(text, body, seal);
    if (memcmp(text + body, seal, EVENT_SEAL_BYTES) != 0)
        return false;
    scanner->on_event(scanner->context, text);
    return true;
}

/* Returns where in `piece` the second half of a waiting event starts. */
static size_t complete_a_half(struct scanner *scanner, const char *piece, size_t length)
{
    char joined[2 * PIPE_BUF + 1];

    if (length > PIPE_BUF || !memchr(piece, '}', length))
        return NOT_FOUND;
    for (size_t start = 0; start < length && scanner->search_debt < MOST_SEARCH_DEBT; start++) {
        for (char **half = scanner->halves; half < scanner->halves + SCANNER_MOST_HALVES; half++) {
            if (!*half)
                continue;
            char *end = mempcpy(stpcpy(joined, *half), piece + start, length - start);
            *end = '\0';
            scanner->search_debt += (size_t)(end - joined);
            if (deliver_if_whole(scanner, joined, (size_t)(end - joined))) {
                free(*half);
                *half = NULL;
                return start;
            }
        }
    }
    return NOT_FOUND;
}

static void keep_half(struct scanner *scanner, const char *piece, size_t length)
{
    /* The cut may fall inside the marker, and a launcher's prefix may stand before it. */
    for (; length > 0 && length <= PIPE_BUF; piece++, length--) {
        size_t marker_length = strlen(scanner->marker);
        if (strncmp(piece, scanner->marker, length < marker_length ? length : marker_length) == 0) {
            char **slot = &scanner->halves[scanner->next_half++ % SCANNER_MOST_HALVES];
            free(*slot);
            *slot = strndup(piece, length);
            return;
        }
    }
}

/* A piece runs from one marker to the next, or to either end of the line. */
static bool take_piece(struct scanner *scanner, const char *piece, size_t length)
{
    const size_t paid = SEARCHED_PER_BYTE * length;
    scanner->search_debt -= paid < scanner->search_debt ? paid : scanner->search_debt;
    if (deliver_if_whole(scanner, piece, length)) {
        size_t used = find_seal(piece, length) + EVENT_SEAL_BYTES;
        piece += used;
        length -= used;
    }
    size_t second_half = complete_a_half(scanner, piece, length);
    keep_half(scanner, piece, second_half == NOT_FOUND ? length : second_half);
    return second_half != NOT_FOUND || find_seal(piece, length) != NOT_FOUND;
}

bool scanner_add_line(struct scanner *scanner, const char *line)
{
    const char *next = strstr(line, scanner->marker);
    bool ours = take_piece(scanner, line, next ? (size_t)(next - line) : strlen(line)) || next;

    while (next) {
        const char *piece = next;
        next = strstr(piece + 1, scanner->marker);
        take_piece(scanner, piece, next ? (size_t)(next - piece) : strlen(piece));
    }
    return ours;
}

size_t scanner_end(struct scanner *scanner)
{
    size_t cut = 0;
    for (size_t i = 0; i < SCANNER_MOST_HALVES; i++) {
        /* Any program's JSON starts with a brace and a quote. */
        cut += scanner->halves[i] && strlen(scanner->halves[i]) > strlen("{\"");
        free(scanner->halves[i]);
        scanner->halves[i] = NULL;
    }
    return cut;
}
