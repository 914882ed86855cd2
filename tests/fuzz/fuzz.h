/* What the fuzz targets share. Each defines fuzz_one, and aborts when a promise is broken. */
#pragma once

#include "rules/db.h"

#include <stdint.h>

/* `text` has a NUL after its `bytes`. */
void fuzz_one(struct arena *arena, const char *text, size_t bytes);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *fuzz_file(struct arena *arena, const char *text, size_t bytes);

/* The rules in db/. */
const struct db *fuzz_db(void);

/* Aborts unless it is JSON. */
void fuzz_require_json(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
