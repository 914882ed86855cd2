#include "explain/rank_set.h"

#include "base/text.h"
#include "shared/base/units.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    MOST_RANGES = 8,
    LONGEST_NAME = 255,
};

void number_set_add(struct arena *arena, struct number_set *set, size_t number)
{
    if (number >= MOST_RANKS) {
        set->overflowed = true;
        return;
    }
    if (number >= set->capacity) {
        const size_t capacity = number < MOST_HOSTS ? MOST_HOSTS : MOST_RANKS;
        uint64_t *bits = arena_zeroed(arena, capacity / WORD_BITS, sizeof *bits);
        set->bits = set->bits ? memcpy(bits, set->bits, set->capacity / 8) : bits;
        set->capacity = capacity;
    }
    const uint64_t bit = UINT64_C(1) << number % WORD_BITS;
    set->count += !(set->bits[number / WORD_BITS] & bit);
    set->bits[number / WORD_BITS] |= bit;
}

size_t number_set_next(const struct number_set *set, size_t number)
{
    for (; number < set->capacity; number++)
        if (set->bits[number / WORD_BITS] >> number % WORD_BITS & 1)
            return number;
    return SIZE_MAX;
}

const char *number_set_describe(struct arena *arena, const struct number_set *set)
{
    string_list ranges = {0};
    size_t left = set->count;

    for (size_t last = 0, first = number_set_next(set, 0);
         first != SIZE_MAX && ranges.count < MOST_RANGES; first = number_set_next(set, last + 1)) {
        for (last = first; number_set_next(set, last + 1) == last + 1;)
            last++;
        LIST_ADD(arena, ranges,
                 first == last ? arena_format(arena, "%zu", first)
                               : arena_format(arena, "%zu-%zu", first, last));
        left -= last - first + 1;
    }
    const char *text = text_join(arena, ranges, ", ");
    if (set->overflowed)
        return arena_format(arena, "%s and more", text);
    return left ? arena_format(arena, "%s and %s more", text, text_grouped(arena, left)) : text;
}

void hosts_add(struct arena *arena, struct host_table *table, struct number_set *set,
               struct span name)
{
    const size_t slot_count = COUNT_OF(table->slots);
    const size_t length = span_length(name);
    uint32_t hash = 0;

    if (length == 0 || length > LONGEST_NAME)
        return;
    for (const char *each = name.start; each < name.end; each++)
        hash = 33 * hash + (unsigned char)*each;
    size_t slot = (hash * 0x9e3779b1U >> 16) % slot_count;
    for (; table->slots[slot]; slot = (slot + 1) % slot_count) {
        const char *known = table->names.items[table->slots[slot] - 1];
        if (strncmp(known, name.start, length) == 0 && known[length] == '\0')
            break;
    }
    if (!table->slots[slot] && table->names.count < MOST_HOSTS) {
        LIST_ADD(arena, table->names, arena_format(arena, "%.*s", (int)length, name.start));
        table->slots[slot] = (uint16_t)table->names.count;
    }
    if (table->slots[slot])
        number_set_add(arena, set, table->slots[slot] - 1U);
    else
        set->overflowed = true;
}

string_list hosts_names(struct arena *arena, const struct host_table *table,
                        const struct number_set *set, size_t most)
{
    string_list names = {0};
    for (size_t i = number_set_next(set, 0); i != SIZE_MAX && names.count < most;
         i = number_set_next(set, i + 1))
        LIST_ADD(arena, names, table->names.items[i]);
    strings_sort_unique(&names);
    return names;
}
