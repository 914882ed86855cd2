/*
 * Fills in the templates of the stand-alone programs, so that each holds only the code that its
 * case needs. A line of a template is text, in which @name@ stands for a value, or one of
 *     //if a|b    //if !a|b    //else    //end    //use NAME
 * where NAME.c.in is a shared part in templates/. A check's template stands between the parts
 * `head` and `main`, and defines try_size(), which makes the call ROUNDS times at one size.
 *
 * From `head` it has `comm`, `rank`, `size`, `n` (the size, in elements), OK() and FAIL(). The part
 * `blocks` has buffers of messages: new_buffer, add_message, allocate_buffer and fill_or_verify.
 * `reduction` has new_reduction, fill and verify. `shares` has share(r), the count of rank r.
 *
 * program.c sets the values and conditions. A check is likely to need these:
 *     @call@     its main MPI function       @request@  ", &request" if it does not block
 *     @count@    the largest count           @source@   a reduction's send buffer, or MPI_IN_PLACE
 *     @send_place@, @receive_place@          the last argument of allocate_buffer, if it has one
 *     //if shares (counts differ by rank), nested, gaps, nonblocking, or the variant's `form`
 */
#pragma once

#include "base/arena.h"

struct template_value {
    const char *name;
    const char *text;
};

struct template_fill {
    struct arena *arena;
    const char *directory;
    string_list conditions; /* those that hold */
    LIST(struct template_value) values;
};

void template_set(struct template_fill *fill, const char *name, const char *text);
void template_set_number(struct template_fill *fill, const char *name, size_t number);
void template_assume(struct template_fill *fill, const char *condition, int holds);

error_text template_print(const struct template_fill *fill, const char *text, FILE *out);
