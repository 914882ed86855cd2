#include "explain/log_filter.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef signed char block __attribute__((vector_size(16)));

static bool is_printable(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool is_clean_block(const char *bytes)
{
    block text;
    uint64_t halves[2];
    memcpy(&text, bytes, sizeof text);
    const block dirty = ((text < ' ') & (text != '\n')) | (text > '~');
    memcpy(halves, &dirty, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

/* A stray ESC must not swallow text, so only what starts with "ESC [" or "ESC (" is a sequence. */
static char *scrub_byte(enum log_filter_state *state, char byte, char *out)
{
    if (*state == FILTER_ESCAPE && (byte == '[' || byte == '(')) {
        *state = FILTER_SEQUENCE;
    } else if (*state == FILTER_SEQUENCE && is_printable(byte)) {
        *state = byte >= '@' ? FILTER_TEXT : FILTER_SEQUENCE;
    } else if (byte == '\n') {
        *state = FILTER_TEXT;
        *out++ = byte;
    } else if (byte == '\r') {
        *state = FILTER_RETURN;
    } else if (is_printable(byte) || byte == '\t' || byte == '\033' || byte == '\xc2') {
        if (*state == FILTER_RETURN)
            *out++ = '\r';
        *state = byte == '\033' ? FILTER_ESCAPE : byte == '\xc2' ? FILTER_LATIN : FILTER_TEXT;
        if (*state == FILTER_TEXT)
            *out++ = (char)(byte == '\t' ? ' ' : byte);
    } else if (*state == FILTER_LATIN) {
        *state = FILTER_TEXT;
        if (byte == '\xa0')
            *out++ = ' ';
    }
    return out;
}

size_t log_filter(enum log_filter_state *state, const char *bytes, size_t count, char *out)
{
    enum log_filter_state now = *state;
    char *next = out;

    for (size_t at = 0; at < count;) {
        const size_t step = count - at < sizeof(block) ? count - at : sizeof(block);
        if (now == FILTER_TEXT && step == sizeof(block) && is_clean_block(bytes + at))
            next = mempcpy(next, bytes + at, sizeof(block));
        else
            for (size_t i = at; i < at + step; i++)
                next = scrub_byte(&now, bytes[i], next);
        at += step;
    }
    *state = now;
    return (size_t)(next - out);
}
