#include "diagnose/retry_counts.h"

#include <math.h>

#define STEP_RISK 0.001
#define LAUNCH_RISK 0.01

enum {
    MOST_STEPS = 5000,
    MOST_LAUNCHES = 30,
};

static unsigned runs_for(double failure_rate, double risk, unsigned most)
{
    double runs = failure_rate > 0 ? ceil(log(risk) / log1p(-failure_rate)) : most;
    return runs < most ? (unsigned)runs : most;
}

/* One more try than was seen, and a clean one: few failures in few tries prove little. */
static double cautious_rate(struct failure_count tally)
{
    return (double)tally.failures / (double)(tally.tries + 1);
}

/* Halved, as a run of tries that ends at its first failure flatters the rate. */
unsigned retry_count_steps(struct failure_count steps)
{
    return runs_for(cautious_rate(steps) / 2, STEP_RISK, MOST_STEPS);
}

/* For a fault that has come in every launch, the run of the whole plan is the third. */
unsigned retry_count_launches(struct failure_count launches)
{
    if (launches.failures == launches.tries)
        return 2;
    return runs_for(cautious_rate(launches), LAUNCH_RISK, MOST_LAUNCHES);
}
