/*
 * Where the main thread is while it makes no progress. In a stalled collective every rank has
 * made the call, and this is what tells the one that is stuck from those that wait for it.
 */
#pragma once

/* Call it on the main thread, while all is well. */
void stack_sample_prepare(void);

/* From another thread, and without the heap. Returns a STATE_ of the protocol. */
const char *stack_sample_main_thread(void);
