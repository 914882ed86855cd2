#include "diagnose/cost.h"

#include "diagnose/experiment.h"

#include <math.h>

/* Between cores, latency triples with where the ranks happen to land, which no program notices. */
#define WORK_PER_MESSAGE_SECONDS 1e-6

enum {
    MOST_REMEASUREMENTS = 3
};

struct speed speed_best(struct speed a, struct speed b)
{
    if (a.latency_seconds == 0 || b.latency_seconds == 0)
        return a.latency_seconds == 0 ? b : a;
    return (struct speed){.latency_seconds = fmin(a.latency_seconds, b.latency_seconds),
                          .bytes_per_second = fmax(a.bytes_per_second, b.bytes_per_second)};
}

static struct cost compare(struct speed without, struct speed with)
{
    if (without.latency_seconds == 0 || with.latency_seconds == 0)
        return (struct cost){0};
    struct cost cost = {
        .measured = true,
        .bandwidth = 1 - with.bytes_per_second / without.bytes_per_second,
        .latency = with.latency_seconds / without.latency_seconds - 1,
    };
    cost.loss = fmax(cost.bandwidth, 1 - (without.latency_seconds + WORK_PER_MESSAGE_SECONDS) /
                                             (with.latency_seconds + WORK_PER_MESSAGE_SECONDS));
    return cost;
}

static void measure_again(struct probe_driver *driver, struct priced *priced)
{
    struct plan_item item = {.check = catalogue_speed()};
    const struct experiment experiment = {
        .purpose = "measuring the cost",
        .plan = {.items = &item, .count = 1},
        .settings = priced->settings,
        .expects_hang = true,
    };
    priced->speed = speed_best(priced->speed, experiment_run(driver, &experiment).speed);
}

struct cost cost_settle(struct probe_driver *driver, struct priced without, struct priced with)
{
    /* The cured side has had two launches already, and the comparison must be even. */
    if (without.speed.latency_seconds > 0)
        measure_again(driver, &without);
    for (int i = 0;
         i < MOST_REMEASUREMENTS && compare(without.speed, with.speed).loss > ACCEPTABLE_LOSS;
         i++) {
        measure_again(driver, &with);
        measure_again(driver, &without);
    }
    return compare(without.speed, with.speed);
}
