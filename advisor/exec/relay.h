/*
 * A process that copies a command's output and error to ours, and lets a listener hear them. Being
 * apart, it can wait for a slow reader while signals are still passed on.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Both are called in the relay's own process. */
struct listener {
    void (*on_output)(void *context, const char *bytes,
                      size_t count); /* whole lines, unless long */
    void (*on_failure)(void *context);
    void *context;
};

enum {
    RELAY_STREAMS = 2
};

struct relay {
    int inlets[RELAY_STREAMS]; /* -1 for a stream that is left as it is */
    int control;
};

/* To be called with signals blocked: the relay ends only when its input does. */
bool relay_start(struct relay *relay, const struct listener *listener);

/* In the command's process, and then in ours. */
void relay_connect(const struct relay *relay);
void relay_release(const struct relay *relay);

/* Waits until the listener has had its say. False when some output could not be written. */
bool relay_finish(const struct relay *relay, bool failed);
