/* The test data: a stream of bytes that depends on a seed and on the position in the stream. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Fills what must not be written. No stream holds it, so one unwritten byte always shows. */
#define POISON 0xa5

uint32_t pattern_seed(uint32_t round, int sender, int receiver);

/* `position` counts bytes from the start of the stream. */
void pattern_fill(uint8_t *data, size_t bytes, uint32_t seed, size_t position);
uint8_t pattern_byte(uint32_t seed, size_t position);

/* The offset of the first byte that differs, or `bytes` when all are right. */
size_t pattern_first_wrong(const uint8_t *data, size_t bytes, uint32_t seed, size_t position);
size_t poison_first_wrong(const uint8_t *data, size_t bytes);
