/* What a cure costs in bandwidth and latency. */
#pragma once

#include "diagnose/diagnosis.h"
#include "launch/probe_driver.h"

/* A cure that loses no more than this ends the search. */
#define ACCEPTABLE_LOSS 0.3

struct priced {
    settings settings;
    struct speed speed; /* the best seen so far */
};

struct speed speed_best(struct speed a, struct speed b);

/* Launches differ by a third or more, so a cure that looks dear is measured again. */
struct cost cost_settle(struct probe_driver *driver, struct priced without, struct priced with);
