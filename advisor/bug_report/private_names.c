#include "bug_report/private_names.h"

#include "base/json.h"
#include "base/text.h"
#include "stack/hostlist.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#define NAME "([[:alpha:]][[:alnum:]._-]*)"

/* Where a name gives itself away, even one that no rank reported. Each has the name last. */
enum clue {
    CLUE_USER,
    CLUE_LOGIN,
    CLUE_LOG_PREFIX,
    CLUE_LOG_TEXT,
    CLUE_COUNT,
};

static const char *const clue_patterns[CLUE_COUNT] = {
    [CLUE_USER] = "/(home[0-9]*|homes|users|Users)/([[:alpha:]]/)?" NAME,
    [CLUE_LOGIN] = NAME "@" NAME,
    [CLUE_LOG_PREFIX] = "\\[" NAME " *: *[0-9]+ *[]:]",
    [CLUE_LOG_TEXT] = "(resolve hostname|connect to host|[Hh]ost(name)?:|[Nn]ode:) +" NAME,
};

struct search {
    struct private_names names;
    regex_t clues[CLUE_COUNT];
};

static void add_host(struct private_names *names, const char *name)
{
    const size_t length = strcspn(name, ".");
    const char *host = arena_format(names->arena, "%.*s", (int)length, name);
    const char *domain = name + length + (name[length] == '.');

    /* Addresses are found by their form, and a number is a count of slots. */
    if (strspn(host, "0123456789") == length || text_equal(host, "localhost"))
        return;
    name_set_add(names->arena, &names->hosts, host);
    for (; strchr(domain, '.') && strchr(domain, '.')[1]; domain = strchr(domain, '.') + 1)
        name_set_add(names->arena, &names->domains, domain);
}

/* "root" is nobody's name, and is part of flags that the launch line needs. */
static void add_user(struct private_names *names, const char *name)
{
    if (*name && !text_equal(name, "root"))
        name_set_add(names->arena, &names->users, name);
}

/* Such as "a:2,b:2", or Slurm's "gpu[01-04,09]". */
static void add_host_list(struct private_names *names, const char *list)
{
    string_list entries = {0};
    if (!strchr(list, '[') || hostlist_expand(names->arena, list, &entries))
        entries = text_split(names->arena, list, ", ");
    LIST_EACH (entry, entries) {
        const char *host = strchr(*entry, '@') ? strchr(*entry, '@') + 1 : *entry;
        if (isalpha((unsigned char)*host))
            add_host(names, arena_format(names->arena, "%.*s", (int)strcspn(host, ":["), host));
    }
}

static void search_launcher(struct private_names *names, string_list words)
{
    string_list flags =
        text_split(names->arena, "-H -host --host -hosts --hosts -w --nodelist --exclude", " ");
    LIST_EACH (word, words) {
        const size_t length = strcspn(*word, "=");
        if (!strings_contain(flags, arena_format(names->arena, "%.*s", (int)length, *word)))
            continue;
        if ((*word)[length] == '=')
            add_host_list(names, *word + length + 1);
        else if (word + 1 < words.items + words.count)
            add_host_list(names, word[1]);
    }
}

static const char *matched(struct arena *arena, const char *text, regmatch_t match)
{
    return arena_format(arena, "%.*s", (int)(match.rm_eo - match.rm_so), text + match.rm_so);
}

static void search_text(struct search *search, const char *text)
{
    struct private_names *names = &search->names;
    regmatch_t groups[4];

    for (enum clue clue = 0; clue < CLUE_COUNT; clue++) {
        const regex_t *pattern = &search->clues[clue];
        for (const char *at = text; regexec(pattern, at, 4, groups, 0) == 0;
             at += groups[0].rm_eo) {
            const char *name = matched(names->arena, at, groups[pattern->re_nsub]);
            if (clue == CLUE_USER)
                add_user(names, name);
            else
                add_host(names, name);
            /* Hydra calls itself mpiexec@host. */
            if (clue == CLUE_LOGIN && !text_starts_with(at + groups[1].rm_so, "mpi"))
                add_user(names, matched(names->arena, at, groups[1]));
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as cJSON lets a file be */
static void search_members(struct search *search, const cJSON *parent)
{
    const cJSON *item = NULL;
    if (text_equal(parent->string, "launcher"))
        search_launcher(&search->names, json_strings(search->names.arena, parent));
    cJSON_ArrayForEach (item, parent) {
        if (!cJSON_IsString(item))
            search_members(search, item);
        else if (text_equal(item->string, "host") || text_equal(parent->string, "hosts") ||
                 text_equal(parent->string, "bad_hosts") || text_equal(parent->string, "exclude"))
            add_host(&search->names, arena_copy(search->names.arena, item->valuestring));
        else if (!text_equal(parent->string, "links"))
            search_text(search, item->valuestring);
    }
}

struct private_names private_names_in(struct arena *arena, const cJSON *record,
                                      const struct identity *identity)
{
    struct search search = {.names = {.arena = arena}};

    for (enum clue clue = 0; clue < CLUE_COUNT; clue++)
        regcomp(&search.clues[clue], clue_patterns[clue], REG_EXTENDED);
    search_members(&search, record);
    for (enum clue clue = 0; clue < CLUE_COUNT; clue++)
        regfree(&search.clues[clue]);
    LIST_EACH (user, identity->users)
        add_user(&search.names, *user);
    LIST_EACH (host, identity->hosts)
        add_host(&search.names, *host);
    return search.names;
}

/* The length of a range such as "gpu[01-04,09]" with the stem of a known host, or 0. */
static size_t range_length(const struct name_set *hosts, const char *text)
{
    size_t stem = 0;
    while (isalnum((unsigned char)text[stem]) || (stem > 0 && text[stem] == '-'))
        stem++;
    if (stem == 0 || text[stem] != '[')
        return 0;
    const size_t end = stem + 1 + strspn(text + stem + 1, "0123456789,-");
    return text[end] == ']' && name_set_has_stem(hosts, text, stem) ? end + 1 : 0;
}

const char *private_name_at(const struct private_names *names, const char *text, size_t *length)
{
    *length = range_length(&names->hosts, text);
    if (*length > 0)
        return "some-hosts";
    const size_t user = name_set_longest_at(&names->users, text, length);
    const size_t host = name_set_longest_at(&names->hosts, text, length);
    if (name_set_longest_at(&names->domains, text, length))
        return "example.org";
    if (!host)
        return user ? arena_format(names->arena, "user-%zu", user) : NULL;
    /* What follows a host's name after a dot is its domain, whether we know that or not. */
    while (text[*length] == '.' && isalpha((unsigned char)text[*length + 1]))
        for (++*length; isalnum((unsigned char)text[*length]) || text[*length] == '-';)
            ++*length;
    return arena_format(names->arena, "host-%zu", host);
}
