/* The whole way: run the plan, then reproduce, narrow and cure each finding. */
#pragma once

#include "diagnose/diagnosis_state.h"

void diagnose_stack(struct diagnosis_state *state);
