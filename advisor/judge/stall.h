/* In a hang, tells the ranks that never arrived from those that merely wait for them. */
#pragma once

#include "events/transcript.h"
#include "stack/launcher.h"

/* Fills in the phase, the ranks and hosts, and the detail. */
void stall_blame(const struct transcript *transcript, const struct launcher *launcher, size_t item,
                 struct evidence *evidence);

/* How far a launch got, in words. `items` are its plan. */
const char *stall_reached(const struct transcript *transcript, plan items);

/* As in the JSON report. */
const char *phase_name(enum phase phase);
