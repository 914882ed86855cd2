/*
 * Fills in the templates of the stand-alone programs, so that each holds only the code that its
 * case needs. A line of a template is text, in which @name@ stands for a value, or one of
 *     //if a|b    //if !a|b    //else    //end    //use NAME
 * where NAME.c.in is a shared part in templates/. A check's template stands between the parts
 * `head` and `main`, and program.c sets its values and conditions.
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
