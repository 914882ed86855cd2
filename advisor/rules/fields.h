/* Typed access to a JSON object that a person wrote. The first mistake is kept, with its place. */
#pragma once

#include "base/json.h"

struct fields {
    struct arena *arena;
    const cJSON *object; /* NULL reads as empty */
    const char *place;   /* such as "remedies[1]." */
    error_text *problem;
};

enum presence {
    OPTIONAL,
    REQUIRED,
};

void fields_complain(const struct fields *fields, const char *key, const char *complaint);

/* `keys` has spaces between the names. Any other key, or one given twice, is a mistake. */
void fields_allow_only(const struct fields *fields, const char *keys);

const char *fields_text(const struct fields *fields, const char *key, enum presence presence);

/* One line of text for people to read. */
const char *fields_prose(const struct fields *fields, const char *key, enum presence presence);

/* The index of the value among `choices`, which has spaces between them; 0 when it is absent. */
size_t fields_choice(const struct fields *fields, const char *key, const char *choices,
                     enum presence presence);

bool fields_flag(const struct fields *fields, const char *key);
int fields_number(const struct fields *fields, const char *key, int absent, int least, int most);
bool fields_has(const struct fields *fields, const char *key);

/* Text in lower case, for names in which letter case does not count. */
const char *fields_folded(const struct fields *fields, const char *text);

/* A list of strings; a lone string counts as a list of one. */
string_list fields_strings(const struct fields *fields, const char *key, enum presence presence);

/* As fields_strings, for quoted lines: they may be empty or hold tabs and colour codes. */
string_list fields_lines(const struct fields *fields, const char *key, enum presence presence);

struct fields fields_object(const struct fields *fields, const char *key, enum presence presence);

typedef LIST(struct fields) fields_list;
fields_list fields_objects(const struct fields *fields, const char *key);
