/* An application's own switch: stage through the host when MPI cannot take device pointers. */
#pragma once

#include "diagnose/diagnosis_state.h"

void app_advise(struct diagnosis_state *state);
