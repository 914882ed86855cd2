#include "shared/datatypes/transfer.h"

#include "shared/base/heap.h"
#include "shared/cases/groups.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ELEMENTS = 1 << 20,
    MOST_BUFFER_BYTES = 1 << 23,
    ORIGIN_ALIGNMENT = 16,
};

/* Goes through the elements of one copy of a type after another. */
struct walk {
    const struct type_map *map;
    long base;
    long index;
};

static struct walk walk_from(const struct transfer_side *side, long copy)
{
    return (struct walk){.map = &side->map,
                         .base = side->origin + copy * type_map_extent(&side->map)};
}

static struct type_element walk_next(struct walk *walk)
{
    struct type_element element = walk->map->elements[walk->index];
    element.offset += (int)walk->base;
    if (++walk->index == walk->map->count) {
        walk->index = 0;
        walk->base += type_map_extent(walk->map);
    }
    return element;
}

static long common_divisor(long a, long b)
{
    while (b > 0) {
        const long rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static long parts_to_hold(long whole, long part)
{
    return (whole + part - 1) / part;
}

/* Of its type, in the whole buffer. An empty message still has a buffer that must stay untouched.
 */
static long copies_in(const struct transfer_side *side)
{
    return side->count > 0 ? side->count * side->blocks : 1;
}

static bool lay_out(struct transfer_side *side)
{
    const struct type_map *map = &side->map;
    const long copies = copies_in(side);
    const long before = map->true_bounds.low < 0 ? -map->true_bounds.low : 0;
    const long after = (copies - 1) * type_map_extent(map) + map->true_bounds.high;

    side->origin = parts_to_hold(before, ORIGIN_ALIGNMENT) * ORIGIN_ALIGNMENT;
    side->buffer_bytes = side->origin + (after > 0 ? after : 0);
    return side->buffer_bytes <= MOST_BUFFER_BYTES && copies * map->count <= MOST_ELEMENTS;
}

static bool signatures_agree(const struct transfer *transfer)
{
    struct walk send = walk_from(&transfer->sides[SIDE_SEND], 0);
    struct walk receive = walk_from(&transfer->sides[SIDE_RECEIVE], 0);

    /* Two periodic sequences that agree for the sum of their periods agree for ever. */
    for (long i = 0; i < transfer->elements && i < send.map->count + receive.map->count; i++) {
        const struct type_element sent = walk_next(&send);
        const struct type_element received = walk_next(&receive);
        if (sent.kind != received.kind || sent.in_pair != received.in_pair)
            return false;
    }
    return true;
}

/* Overlap is erroneous even where the message is too short to reach it. */
static bool overlaps(const struct transfer_side *side)
{
    uint8_t *taken = heap_zeroed((size_t)side->buffer_bytes / 8 + 1, 1);
    struct walk walk = walk_from(side, 0);
    bool overlap = false;

    /* An aligned element lies within one byte of this bitmap. */
    for (long i = copies_in(side) * side->map.count; i-- > 0;) {
        const struct type_element element = walk_next(&walk);
        const unsigned bits = ((1U << type_kinds[element.kind].bytes) - 1) << element.offset % 8;
        overlap = taken[element.offset / 8] & bits;
        if (overlap)
            break;
        taken[element.offset / 8] |= (uint8_t)bits;
    }
    free(taken);
    return overlap;
}

/* MPIs differ on whether a pair is one element or two. */
static bool counts_pairs(enum type_call call, const struct type_map *received)
{
    for (long i = 0; call == TYPE_CALL_STATUS && i < received->count; i++)
        if (received->elements[i].in_pair)
            return true;
    return false;
}

bool transfer_plan(const struct type_case *type_case, struct transfer *transfer)
{
    const struct type_call_info *call = &type_calls[type_case->call];
    struct transfer_side *send = &transfer->sides[SIDE_SEND];
    struct transfer_side *receive = &transfer->sides[SIDE_RECEIVE];

    *transfer = (struct transfer){0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        transfer->sides[side].blocks = call->block_per_rank[side] ? GROUP_MOST_RANKS : 1;
        if (!type_map_make(&type_case->types[side], &transfer->sides[side].map))
            return false;
    }

    const long multiple =
        call->whole_types ? receive->map.count / common_divisor(send->map.count, receive->map.count)
                          : 1;
    send->count = parts_to_hold(type_case->count, multiple) * multiple;
    transfer->elements = send->count * send->map.count;
    receive->count = parts_to_hold(transfer->elements, receive->map.count);
    return lay_out(send) && lay_out(receive) && signatures_agree(transfer) && !overlaps(receive) &&
           !counts_pairs(type_case->call, &receive->map);
}

void transfer_free(struct transfer *transfer)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        type_map_free(&transfer->sides[side].map);
}

/* A bit for each basic type. */
static unsigned kinds_in(const struct type_map *map)
{
    unsigned kinds = 0;
    for (long i = 0; i < map->count; i++)
        kinds |= 1U << map->elements[i].kind;
    return kinds;
}

/* Open MPI copies a rank's own share in pieces, and stops at one that ends in the last element. */
static bool is_cut_in_last_padded_element(const struct transfer_side *send)
{
    const long piece = 65536;
    const struct type_map *map = &send->map;
    const long last_cut = (send->count * map->bytes - 1) / piece * piece;

    return send->count > 1 && map->true_bounds.high - map->true_bounds.low == map->bytes &&
           type_map_extent(map) != map->bytes && last_cut > (send->count - 1) * map->bytes;
}

static bool meets_known_defect(enum type_call call, const struct transfer *transfer)
{
    const unsigned of_one_size = 1U << TYPE_INT | 1U << TYPE_FLOAT;
    const unsigned kinds = kinds_in(&transfer->sides[SIDE_RECEIVE].map);

    /* MPICH 4 cuts packed data in the middle of an element, unless all are of one type. */
    if (call == TYPE_CALL_PACKED && (kinds & (kinds - 1)) != 0)
        return true;
    /* MPICH's MPI_Get_elements divides by zero for two basic types of one size. */
    if (call == TYPE_CALL_STATUS && (kinds & of_one_size) == of_one_size)
        return true;
    if ((call == TYPE_CALL_ALLGATHER || call == TYPE_CALL_ALLTOALLV) &&
        is_cut_in_last_padded_element(&transfer->sides[SIDE_SEND]))
        return true;
    return transfer->sides[SIDE_SEND].map.known_defect ||
           transfer->sides[SIDE_RECEIVE].map.known_defect;
}

static bool is_sound(const struct type_case *type_case, bool with_known_defects)
{
    char name[VARIANT_NAME_BYTES];
    struct transfer transfer = {0};
    const bool sound = type_case_name(type_case, name) && transfer_plan(type_case, &transfer) &&
                       (with_known_defects || !meets_known_defect(type_case->call, &transfer));
    transfer_free(&transfer);
    return sound;
}

bool type_case_is_sound(const struct type_case *type_case)
{
    return is_sound(type_case, true);
}

bool type_case_is_telling(const struct type_case *type_case)
{
    return is_sound(type_case, false);
}

void transfer_perform(const struct transfer *transfer, const uint8_t *from, int from_block,
                      uint8_t *into, int into_block)
{
    const struct transfer_side *sender = &transfer->sides[SIDE_SEND];
    const struct transfer_side *receiver = &transfer->sides[SIDE_RECEIVE];
    struct walk send = walk_from(sender, from_block * sender->count);
    struct walk receive = walk_from(receiver, into_block * receiver->count);

    for (long i = 0; i < transfer->elements; i++) {
        const struct type_element source = walk_next(&send);
        memcpy(into + walk_next(&receive).offset, from + source.offset,
               (size_t)type_kinds[source.kind].bytes);
    }
}

static void transfer_describe(const struct type_case *type_case, const struct transfer *transfer,
                              FILE *out)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        fprintf(out, "%s%s %ld x ", side ? ", " : "", type_calls[type_case->call].words[side],
                transfer->sides[side].count);
        type_tree_describe(&type_case->types[side], out);
    }
}

char *type_case_describe(const char *name)
{
    struct type_case type_case;
    struct transfer transfer = {0};
    struct text_builder text;
    char *description = NULL;

    if (type_case_parse(name, &type_case) && transfer_plan(&type_case, &transfer)) {
        text_builder_open(&text);
        transfer_describe(&type_case, &transfer, text.out);
        description = text_builder_take(&text);
    }
    transfer_free(&transfer);
    return description;
}
