#include "stack/hostlist.h"

#include "base/text.h"
#include "shared/base/units.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define DIGITS "0123456789"

/* The errors of this file complete "... is no list of". */
#define HOSTLIST_MALFORMED "hosts, such as node[01-16,20],login1"
#define HOSTLIST_TOO_MANY_HOSTS "at most " STRINGIFY(MOST_HOSTS) " hosts"
#define HOSTLIST_TOO_MANY_BRACKETS \
    "names with at most " STRINGIFY(MOST_BRACKETS) " pairs of brackets"
#define HOSTLIST_LONG_NAME "names of at most " STRINGIFY(LONGEST_HOST_NAME) " bytes"

enum {
    MOST_DIGITS = 9
};

bool host_name_is_valid(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && name[length] && strchr("._-@", name[length])))
        length++;
    return length > 0 && length <= LONGEST_HOST_NAME && name[length] == '\0';
}

bool host_is_address(const char *name)
{
    struct in_addr address;
    return inet_pton(AF_INET, name, &address) == 1;
}

const char *host_short_name(struct arena *arena, const char *name)
{
    return host_is_address(name) ? name
                                 : arena_format(arena, "%.*s", (int)strcspn(name, "."), name);
}

const char *host_own_name(struct arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    return arena_copy(arena, host_short_name(arena, system.nodename));
}

static bool read_number(const char **text, unsigned long *number, int *width)
{
    *width = (int)strspn(*text, DIGITS);
    *number = strtoul(*text, NULL, 10);
    *text += *width;
    return *width > 0 && *width <= MOST_DIGITS;
}

/* Each of `stems` with each number in the brackets at `*text`. */
static error_text expand_brackets(struct arena *arena, const char **text, string_list *stems)
{
    string_list numbers = {0};
    string_list longer = {0};
    do {
        unsigned long first = 0;
        int width = 0;
        int last_width = 0;
        ++*text;
        if (!read_number(text, &first, &width))
            return HOSTLIST_MALFORMED;
        unsigned long last = first;
        if (**text == '-' && (++*text, !read_number(text, &last, &last_width)))
            return HOSTLIST_MALFORMED;
        if (last < first)
            return HOSTLIST_MALFORMED;
        if ((numbers.count + last - first + 1) * stems->count > MOST_HOSTS)
            return HOSTLIST_TOO_MANY_HOSTS;
        for (unsigned long number = first; number <= last; number++)
            LIST_ADD(arena, numbers, arena_format(arena, "%0*lu", width, number));
    } while (**text == ',');

    LIST_EACH (stem, *stems)
        LIST_EACH (number, numbers)
            LIST_ADD(arena, longer, arena_format(arena, "%s%s", *stem, *number));
    *stems = longer;
    return **text && *(*text)++ == ']' ? NULL : HOSTLIST_MALFORMED;
}

static error_text expand_entry(struct arena *arena, const char **text, string_list *names)
{
    const char *start = *text;
    LIST_ADD(arena, *names, "");
    for (int brackets = 0; **text && **text != ','; brackets++) {
        const int plain = (int)strcspn(*text, ",[");
        if (plain > LONGEST_HOST_NAME || strlen(names->items[0]) > LONGEST_HOST_NAME)
            return HOSTLIST_LONG_NAME;
        LIST_EACH (name, *names)
            *name = arena_format(arena, "%s%.*s", *name, plain, *text);
        *text += plain;
        if (**text != '[')
            continue;
        error_text error = brackets == MOST_BRACKETS ? HOSTLIST_TOO_MANY_BRACKETS
                                                     : expand_brackets(arena, text, names);
        if (error)
            return error;
    }
    return *text > start ? NULL : HOSTLIST_MALFORMED;
}

static error_text read_entries(struct arena *arena, const char *text, string_list *hosts)
{
    *hosts = (string_list){0};
    do {
        string_list names = {0};
        error_text error = expand_entry(arena, &text, &names);
        if (error)
            return error;
        if (hosts->count + names.count > MOST_HOSTS)
            return HOSTLIST_TOO_MANY_HOSTS;
        LIST_EACH (name, names) {
            if (!host_name_is_valid(*name))
                return strlen(*name) > LONGEST_HOST_NAME ? HOSTLIST_LONG_NAME : HOSTLIST_MALFORMED;
            LIST_ADD(arena, *hosts, *name);
        }
    } while (*text++);
    return NULL;
}

error_text hostlist_expand(struct arena *arena, const char *text, string_list *hosts)
{
    const char *wanted = read_entries(arena, text, hosts);
    return wanted ? arena_format(arena, "'%s' is no list of %s", text_printable(arena, text, 100),
                                 wanted)
                  : NULL;
}

/* How much stands before the number that ends the name. */
static int stem_length(const char *name)
{
    size_t length = strlen(name);
    for (int digits = 0;
         length > 0 && digits < MOST_DIGITS && isdigit((unsigned char)name[length - 1]); digits++)
        length--;
    return (int)length;
}

static bool share_a_stem(const char *a, const char *b)
{
    const int stem = stem_length(a);
    return a[stem] && stem == stem_length(b) && b[stem] && strncmp(a, b, (size_t)stem) == 0;
}

/* A range has the width of its first number: 08-10 holds 09, and 8-10 holds 9. */
static bool continues_range(struct arena *arena, const char *first, size_t distance,
                            const char *next)
{
    return text_equal(next, arena_format(arena, "%0*lu", (int)strlen(first),
                                         strtoul(first, NULL, 10) + distance));
}

static const char *compress_numbers(struct arena *arena, string_list hosts)
{
    const int stem = stem_length(hosts.items[0]);
    string_list ranges = {0};
    for (size_t first = 0, end = 1; first < hosts.count; first = end++) {
        const char *from = hosts.items[first] + stem;
        while (end < hosts.count &&
               continues_range(arena, from, end - first, hosts.items[end] + stem))
            end++;
        LIST_ADD(arena, ranges,
                 end - first == 1
                     ? from
                     : arena_format(arena, "%s-%s", from, hosts.items[end - 1] + stem));
    }
    return arena_format(arena, "%.*s[%s]", stem, hosts.items[0], text_join(arena, ranges, ","));
}

const char *hostlist_compress(struct arena *arena, string_list hosts)
{
    string_list entries = {0};
    for (size_t first = 0, end = 1; first < hosts.count; first = end++) {
        while (end < hosts.count && share_a_stem(hosts.items[first], hosts.items[end]))
            end++;
        const string_list run = {.items = hosts.items + first, .count = end - first};
        LIST_ADD(arena, entries, run.count == 1 ? run.items[0] : compress_numbers(arena, run));
    }
    return text_join(arena, entries, ",");
}
