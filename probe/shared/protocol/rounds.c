#include "shared/protocol/rounds.h"

/* A round-robin tournament: an odd number of seats in a circle, and perhaps one host beside it. */
static size_t seats_for(size_t hosts)
{
    return hosts % 2 ? hosts : hosts - 1;
}

struct rounds rounds_for(size_t hosts, enum level level)
{
    struct rounds rounds = {.hosts = hosts,
                            .all_pairs = level == LEVEL_FULL || hosts <= ALL_PAIRS_MOST_HOSTS};
    if (hosts < 2)
        return rounds;
    if (rounds.all_pairs)
        rounds.count = seats_for(hosts);
    else
        while (((size_t)1 << rounds.count) <= seats_for(hosts))
            rounds.count++;
    return rounds;
}

size_t rounds_partner(const struct rounds *rounds, size_t round, size_t host)
{
    const size_t seats = seats_for(rounds->hosts);
    /* Turns 0 and 1 alone chain all hosts together; 3, 7, 15 and so on add links across. */
    const size_t turn = rounds->all_pairs ? round : ((size_t)1 << round) - 1;

    if (host == seats)
        return (turn % 2 ? turn + seats : turn) / 2;
    const size_t partner = (turn + seats - host) % seats;
    return partner == host && seats < rounds->hosts ? seats : partner;
}
