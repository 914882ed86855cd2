/* Tries a finding's remedies, least invasive first, and adopts the cheapest that is verified. */
#pragma once

#include "diagnose/diagnosis_state.h"

void cure_finding(struct diagnosis_state *state, struct finding *finding);

void cure_list_untested(struct diagnosis_state *state, struct finding *finding);

/* Fails when one of the user's values is in the way. */
error_text cure_resolve(const struct diagnosis_state *state, const struct remedy *remedy,
                        const char *purpose, settings *changes);
