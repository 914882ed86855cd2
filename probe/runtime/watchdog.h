/*
 * Knows where the probe is, so that a crash or a stall can say so. It ends the process when it
 * makes no progress or loses its parent; it never tries to recover.
 */
#pragma once

#include "runtime/oversubscription.h"
#include "runtime/reporter.h"

#include <sys/types.h>

struct probe_position {
    atomic_size_t item;
    atomic_uint round;           /* counts steps, so that no two carry the same data */
    const char *_Atomic variant; /* NULL outside a step */
    atomic_size_t bytes;
    atomic_size_t unit;
    atomic_bool waiting;
    const char *_Atomic call; /* NULL unless the step makes many */
};

struct watchdog {
    struct reporter *reporter;
    struct probe_position position;
    atomic_uint progress;
    atomic_long allowance_ms;
    atomic_bool beats;
    atomic_bool may_yield; /* see oversubscription.h */
    long start_notice_ms;  /* while MPI starts: after so long, it says where it is */
    struct oversubscription oversubscription;
    pid_t parent;
};

#define POSITION_FIELDS(position)                                                   \
    NUMBER(KEY_ITEM, (position).item), NUMBER(KEY_ROUND, (position).round),         \
        TEXT(KEY_VARIANT, (position).variant), NUMBER(KEY_BYTES, (position).bytes), \
        NUMBER(KEY_UNIT, (position).unit)

/* `watchdog` must live until the process ends. */
void watchdog_start(struct watchdog *watchdog, struct reporter *reporter, double start_seconds,
                    double step_seconds);

/* Notes progress; the next must come within `seconds`. */
void watchdog_allow(struct watchdog *watchdog, double seconds);

/*
 * Reports a fatal signal, then hands it to the handler that was there. Call it after MPI_Init:
 * Open MPI installs its own, which prints the backtrace, only where it finds none.
 */
void watchdog_report_crashes(struct watchdog *watchdog);

/* For each further thread that calls MPI, so that an overflow of its stack is reported too. */
void watchdog_give_signal_stack(void);
