/*
 * The one convention for errors. A function that can fail returns one of these types: NULL when it
 * worked, and else the reason, in words for the user. Its results go out through its last
 * parameters. Any other pointer that a function returns is a value, where NULL means "none", and a
 * bool is the answer to a question.
 */
#pragma once

/* In the advisor: a literal, or in the arena. */
typedef const char *error_text;

/* In the probe, which has no arena: for the receiver to free. */
typedef char *owned_error;
