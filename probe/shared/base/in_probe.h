/*
 * Both programs compile the descriptors of checks and of GPU back ends, but only the probe has the
 * code behind them. That code stands under `#ifdef MPIDOCTOR_PROBE`, and a descriptor names it
 * through IN_PROBE.
 */
#pragma once

#include <stddef.h>

#ifdef MPIDOCTOR_PROBE
#define IN_PROBE(function) (function)
#else
#define IN_PROBE(function) NULL
#endif
