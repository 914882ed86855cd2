#include "rules/fields.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

/* cJSON looks a key up by going through them all. */
enum {
    MOST_MEMBERS = 1000
};

void fields_complain(const struct fields *fields, const char *key, const char *complaint)
{
    if (!*fields->problem)
        *fields->problem = text_printable(
            fields->arena,
            arena_format(fields->arena, "field \"%s%s\" %s", fields->place, key, complaint), 1000);
}

static size_t index_among(string_list names, const char *name)
{
    size_t index = 0;
    while (index < names.count && strcasecmp(names.items[index], name) != 0)
        index++;
    return index;
}

void fields_allow_only(const struct fields *fields, const char *keys)
{
    string_list known = text_split(fields->arena, keys, " ");
    const cJSON *member = NULL;

    cJSON_ArrayForEach (member, fields->object) {
        if (*fields->problem)
            return;
        if (index_among(known, member->string) == known.count)
            fields_complain(fields, member->string,
                            arena_format(fields->arena, "is unknown; the fields here are %s",
                                         text_join(fields->arena, known, ", ")));
        else if (cJSON_GetObjectItem(fields->object, member->string) != member)
            fields_complain(fields, member->string, "is given twice");
    }
}

static const cJSON *member_of(const struct fields *fields, const char *key, enum presence presence,
                              int types, const char *type_name)
{
    const cJSON *member = cJSON_GetObjectItem(fields->object, key);
    if (!member && presence == REQUIRED)
        fields_complain(fields, key, "is missing");
    if (!member || (member->type & types))
        return member;
    fields_complain(fields, key, arena_format(fields->arena, "must be %s", type_name));
    return NULL;
}

const char *fields_text(const struct fields *fields, const char *key, enum presence presence)
{
    const cJSON *member = member_of(fields, key, presence, cJSON_String, "a string");
    if (!member)
        return presence == REQUIRED ? "" : NULL;
    return arena_copy(fields->arena, member->valuestring);
}

static void check_one_line(const struct fields *fields, const char *key, const char *text)
{
    bool valid = *text != '\0';
    for (; *text; text++)
        valid = valid && !iscntrl((unsigned char)*text);
    if (!valid)
        fields_complain(fields, key, "must be one line of text, and not empty");
}

const char *fields_prose(const struct fields *fields, const char *key, enum presence presence)
{
    const char *text = fields_text(fields, key, presence);
    if (text)
        check_one_line(fields, key, text);
    return text;
}

size_t fields_choice(const struct fields *fields, const char *key, const char *choices,
                     enum presence presence)
{
    string_list names = text_split(fields->arena, choices, " ");
    const char *value = fields_text(fields, key, presence);
    size_t index = value ? index_among(names, value) : 0;
    if (index < names.count)
        return index;
    fields_complain(fields, key,
                    arena_format(fields->arena, "must be one of %s, not \"%s\"",
                                 text_join(fields->arena, names, ", "), value));
    return 0;
}

bool fields_flag(const struct fields *fields, const char *key)
{
    return cJSON_IsTrue(
        member_of(fields, key, OPTIONAL, cJSON_True | cJSON_False, "true or false"));
}

bool fields_has(const struct fields *fields, const char *key)
{
    return cJSON_HasObjectItem(fields->object, key);
}

const char *fields_folded(const struct fields *fields, const char *text)
{
    char *lower = arena_copy(fields->arena, text);
    for (char *each = lower; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    return lower;
}

int fields_number(const struct fields *fields, const char *key, int absent, int least, int most)
{
    const cJSON *member = member_of(fields, key, OPTIONAL, cJSON_Number, "a number");
    if (!member)
        return absent;
    if (member->valueint < least || member->valueint > most ||
        member->valuedouble != member->valueint) {
        fields_complain(
            fields, key,
            arena_format(fields->arena, "must be a whole number from %d to %d", least, most));
        return absent;
    }
    return member->valueint;
}

string_list fields_lines(const struct fields *fields, const char *key, enum presence presence)
{
    const cJSON *member =
        member_of(fields, key, presence, cJSON_Array | cJSON_String, "a list of strings");
    const cJSON *element = NULL;
    string_list strings = {0};

    if (cJSON_IsString(member))
        LIST_ADD(fields->arena, strings, arena_copy(fields->arena, member->valuestring));
    cJSON_ArrayForEach (element, member) {
        if (cJSON_IsString(element))
            LIST_ADD(fields->arena, strings, arena_copy(fields->arena, element->valuestring));
        else
            fields_complain(fields, key, "must be a list of strings");
    }
    if (member && strings.count == 0)
        fields_complain(fields, key, "must not be empty");
    return strings;
}

string_list fields_strings(const struct fields *fields, const char *key, enum presence presence)
{
    string_list strings = fields_lines(fields, key, presence);
    LIST_EACH (text, strings)
        check_one_line(fields, key, *text);
    return strings;
}

struct fields fields_object(const struct fields *fields, const char *key, enum presence presence)
{
    struct fields inner = *fields;
    inner.object = member_of(fields, key, presence, cJSON_Object, "an object");
    if (cJSON_GetArraySize(inner.object) > MOST_MEMBERS)
        fields_complain(
            fields, key,
            arena_format(fields->arena, "has more than the limit of %d members", MOST_MEMBERS));
    inner.place = arena_format(fields->arena, "%s%s.", fields->place, key);
    return inner;
}

fields_list fields_objects(const struct fields *fields, const char *key)
{
    const cJSON *member = member_of(fields, key, OPTIONAL, cJSON_Array, "a list of objects");
    const cJSON *element = NULL;
    fields_list objects = {0};

    cJSON_ArrayForEach (element, member) {
        struct fields inner = *fields;
        inner.object = element;
        inner.place = arena_format(fields->arena, "%s%s[%zu].", fields->place, key, objects.count);
        if (cJSON_IsObject(element))
            LIST_ADD(fields->arena, objects, inner);
        else
            fields_complain(fields, key, "must be a list of objects");
    }
    return objects;
}
