/* A message buffer between two guard zones, reserved once and used for many steps. */
#pragma once

#include "data/memory.h"
#include "shared/base/error.h"

#include <stdint.h>

struct buffer {
    struct memory memory;
    size_t capacity;
    size_t bytes;  /* in use for this step */
    uint8_t *host; /* where we write and verify the data */
    uint8_t *data; /* what the library under test is given */
};

owned_error buffer_reserve(struct buffer *buffer, struct memory memory, size_t capacity);
void buffer_release(struct buffer *buffer);

/* Starts a step of `bytes` bytes, and poisons the guard zones round them. */
void buffer_begin(struct buffer *buffer, size_t bytes);
void buffer_poison(struct buffer *buffer);
owned_error buffer_upload(struct buffer *buffer);
owned_error buffer_download(struct buffer *buffer);
owned_error buffer_verify_guards(const struct buffer *buffer);
