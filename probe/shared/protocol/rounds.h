/* Who meets whom when hosts are tested in pairs. In one round, a host has at most one partner. */
#pragma once

#include "shared/cases/level.h"

/* Up to this many hosts, every level tests every pair. */
#define ALL_PAIRS_MOST_HOSTS 32

#define PAIR_SMALL_BYTES 8
#define PAIR_LARGE_BYTES (MIB + 24)

/* A pair that is silent for this long is left to run on, while its hosts start their next round. */
#define PAIR_WAIT_SECONDS 0.1

struct rounds {
    size_t hosts;
    size_t count;
    bool all_pairs;
};

struct rounds rounds_for(size_t hosts, enum level level);

/* `host` itself in a round that it sits out. */
size_t rounds_partner(const struct rounds *rounds, size_t round, size_t host);
