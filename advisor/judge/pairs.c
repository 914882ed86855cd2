#include "judge/pairs.h"

#include "base/text.h"
#include "events/world.h"
#include "shared/protocol/rounds.h"

#include <math.h>
#include <stdlib.h>

/* Beyond what the tiers of a fat tree, or a neighbour's traffic, will explain. */
#define FAR_SLOWER 5.0

process_list pairs_leaders(struct arena *arena, process_groups hosts)
{
    process_list leaders = {0};
    LIST_EACH (host, hosts)
        LIST_ADD(arena, leaders, host->items[0]);
    return world_by_rank(arena, leaders);
}

static struct link_map *map_of_rounds(struct arena *arena, string_list hosts, enum level level)
{
    const struct rounds rounds = rounds_for(hosts.count, level);
    struct link_map *map = link_map_new(arena, "MPI", hosts);
    map->rounds = rounds.count;
    for (size_t round = 0; round < rounds.count; round++) {
        for (size_t host = 0; host < hosts.count; host++) {
            const size_t partner = rounds_partner(&rounds, round, host);
            if (host < partner)
                link_map_add_pair(arena, map, host, partner);
        }
    }
    return map;
}

static enum link_state state_of(const struct link_report *report)
{
    if (report->symptom == SYMPTOM_HANG)
        return report->bytes > PAIR_SMALL_BYTES ? LINK_LARGE_LOST : LINK_SILENT;
    return report->symptom == SYMPTOM_WRONG_DATA ? LINK_WRONG_DATA : LINK_ERROR;
}

struct link_map *pairs_map(const struct transcript *transcript, enum level level)
{
    struct arena *arena = transcript->arena;
    if (transcript->pair_summaries == 0)
        return NULL;
    const process_list leaders = pairs_leaders(arena, transcript->hosts);
    string_list hosts = {0};
    LIST_EACH (leader, leaders)
        LIST_ADD(arena, hosts, (*leader)->host);

    struct link_map *map = map_of_rounds(arena, hosts, level);
    map->speeds = arena_zeroed(arena, hosts.count, sizeof *map->speeds);
    for (size_t host = 0; host < leaders.count; host++) {
        map->speeds[host] = leaders.items[host]->speed;
        LIST_EACH (report, leaders.items[host]->bad_links)
            link_map_add_bad(arena, map,
                             (struct link){.ends = {host, report->peer},
                                           .state = state_of(report),
                                           .detail = report->detail});
    }
    link_map_infer(arena, map, (string_list){0});
    return map;
}

void pairs_keep_best_speeds(struct link_map *best, const struct link_map *other)
{
    for (size_t host = 0; host < best->hosts.count && host < other->hosts.count; host++) {
        struct host_speed *speed = &best->speeds[host];
        const struct host_speed *again = &other->speeds[host];
        speed->median = fmax(speed->median, again->median);
        /* A link that is slow in itself is the slowest every time. */
        speed->slowest = speed->slowest_peer == again->slowest_peer
                             ? fmax(speed->slowest, again->slowest)
                             : speed->median;
    }
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double usual_speed(struct arena *arena, const struct link_map *map)
{
    double *medians = arena_zeroed(arena, map->hosts.count, sizeof *medians);
    for (size_t host = 0; host < map->hosts.count; host++)
        medians[host] = map->speeds[host].median;
    qsort(medians, map->hosts.count, sizeof *medians, ascending);
    return medians[map->hosts.count / 2];
}

static void add_slow(struct arena *arena, struct link_map *map, size_t a, size_t b, double speed,
                     double usual)
{
    const char *detail = arena_format(arena, "%.0f MB/s against %.0f", speed / 1e6, usual / 1e6);
    link_map_add_bad(arena, map,
                     (struct link){.ends = {a, b}, .state = LINK_SLOW, .detail = detail});
}

struct link_map *pairs_slow_links(struct arena *arena, const struct link_map *measured,
                                  enum level level)
{
    const size_t count = measured->hosts.count;
    const struct rounds rounds = rounds_for(count, level);
    const struct host_speed *speeds = measured->speeds;
    const double usual = usual_speed(arena, measured);
    struct link_map *slow = link_map_new(arena, measured->medium, measured->hosts);

    slow->partners = measured->partners;
    slow->pairs = measured->pairs;
    slow->rounds = measured->rounds;
    slow->good = measured->good;
    for (size_t host = 0; host < count; host++) {
        const struct host_speed *own = &speeds[host];
        const size_t peer = own->slowest_peer;
        if (own->median > 0 && own->median * FAR_SLOWER < usual) {
            for (size_t round = 0; round < rounds.count; round++)
                add_slow(arena, slow, host, rounds_partner(&rounds, round, host), own->median,
                         usual);
        } else if (peer < count && speeds[peer].slowest_peer == host &&
                   fmax(own->slowest, speeds[peer].slowest) * FAR_SLOWER <
                       fmin(own->median, speeds[peer].median)) {
            add_slow(arena, slow, host, peer, own->slowest, own->median);
        }
    }
    link_map_infer(arena, slow, (string_list){0});
    return slow->bad.count > 0 ? slow : NULL;
}
