/* A generated case, as C for the template of its stand-alone program. */
#pragma once

#include "shared/cases/generator.h"

bool type_case_fill_program(const char *name, struct program_values *values);
