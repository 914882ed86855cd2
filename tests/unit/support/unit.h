/* cmocka, and an arena for each test. */
#pragma once

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline int open_arena(void **state)
{
    *state = calloc(1, sizeof(struct arena));
    return *state == NULL;
}

static inline int close_arena(void **state)
{
    arena_free(*state);
    free(*state);
    return 0;
}

/* The test's `*state` is its arena. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, open_arena, close_arena)

static inline void assert_contains(const char *text, const char *piece)
{
    if (!text || !strstr(text, piece))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", piece);
}
