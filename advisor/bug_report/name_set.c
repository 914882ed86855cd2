#include "bug_report/name_set.h"

#include <ctype.h>

struct name_node {
    struct name_node *sibling;
    struct name_node *child;
    size_t number; /* of the name that ends here, or 0 */
    int letter;
};

static struct name_node *find(struct name_node *node, char letter)
{
    while (node && node->letter != tolower((unsigned char)letter))
        node = node->sibling;
    return node;
}

size_t name_set_add(struct arena *arena, struct name_set *set, const char *name)
{
    struct name_node *node = NULL;

    for (struct name_node **first = &set->first; *name; name++, first = &node->child) {
        node = find(*first, *name);
        if (!node) {
            node = arena_zeroed(arena, 1, sizeof *node);
            *node = (struct name_node){.sibling = *first, .letter = tolower((unsigned char)*name)};
            *first = node;
        }
    }
    if (node && node->number == 0)
        node->number = ++set->count;
    return node ? node->number : 0;
}

size_t name_set_longest_at(const struct name_set *set, const char *text, size_t *length)
{
    const struct name_node *node = find(set->first, *text);
    size_t found = 0;

    for (size_t own = 1; node; node = find(node->child, text[own++])) {
        if (node->number && own > *length && !isalnum((unsigned char)text[own])) {
            *length = own;
            found = node->number;
        }
    }
    return found;
}

bool name_set_has_stem(const struct name_set *set, const char *text, size_t length)
{
    struct name_node *next = set->first;

    for (size_t i = 0; i < length; i++) {
        const struct name_node *node = find(next, text[i]);
        next = node ? node->child : NULL;
    }
    while (next && !isdigit(next->letter))
        next = next->sibling;
    return next != NULL;
}
