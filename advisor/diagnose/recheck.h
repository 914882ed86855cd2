#pragma once

#include "diagnose/diagnosis_state.h"

/* Measures again what one launch cannot settle, such as a lone stall or a slow link. */
void recheck_outcome(struct probe_driver *driver, struct outcome *outcome, settings under);
