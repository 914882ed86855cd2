#include "diagnose/retry_counts.h"

#include <math.h>

#define MOST_STEPS 5000.0
#define MOST_LAUNCHES 30.0

/* For a fault that has come in every launch, the run of the whole plan is the third. */
#define FEWEST_LAUNCHES 2.0

/* One more try than was seen, and a clean one: few failures in few tries prove little. */
static double cautious_rate(struct failure_count seen)
{
    return (double)seen.failures / (double)(seen.tries + 1);
}

static double runs_needed(double failure_rate)
{
    return failure_rate > 0 ? ceil(log(ACCEPTED_LUCK) / log1p(-failure_rate)) : 1;
}

static double luck_after(double failure_rate, double runs)
{
    return failure_rate > 0 ? pow(1 - failure_rate, runs) : 0;
}

struct retry_counts retry_counts_for(struct failure_count steps, struct failure_count launches)
{
    /* Halved, as a run of tries that ends at its first failure flatters the rate. */
    const double step_rate = cautious_rate(steps) / 2;
    const double launch_rate = launches.failures < launches.tries ? cautious_rate(launches) : 0;
    const double each = fmin(MOST_STEPS, runs_needed(step_rate));
    const double needed = fmax(runs_needed(launch_rate), ceil(runs_needed(step_rate) / each));
    const double count = fmin(MOST_LAUNCHES, fmax(FEWEST_LAUNCHES, needed));

    return (struct retry_counts){
        .steps = (unsigned)each,
        .launches = (unsigned)count,
        .luck = fmax(luck_after(launch_rate, count), luck_after(step_rate, count * each)),
    };
}
