/* What a check is given for each step, and how it reports on it. */
#pragma once

#include "mpi/probe.h"
#include "shared/base/error.h"

/* One operation, at one size, verified. */
struct step {
    struct probe *probe;
    const struct variant *variant;
    size_t bytes;       /* of the largest block that one rank sends to another */
    struct shape shape; /* the variant's, grown to that size */
    uint32_t round;
    bool nonblocking;
    MPI_Comm comm;
    int rank; /* in `comm` */
    int size;
    enum symptom symptom;
    owned_error problem; /* the first that this rank met; NULL while all is well */
};

/*
 * These record what went wrong, if anything did, and take `problem` over. A step still makes all
 * its calls afterwards, as the other ranks are waiting in theirs.
 */
void step_note(struct step *step, enum symptom symptom, owned_error problem);
void step_note_mpi(struct step *step, const char *call, int code);

/* Completes a non-blocking call that returned `code`. */
void step_wait(struct step *step, const char *call, int code, MPI_Request *request);

/* Copy a filled buffer to the GPU, and back for verifying. On host memory they do nothing. */
void step_upload(struct step *step, struct buffer *buffer);
void step_download(struct step *step, struct buffer *buffer);

/* Readies so many bytes of a buffer to receive into: poisons them, and uploads them. */
void step_poison(struct step *step, struct buffer *buffer, size_t bytes);

/* As step_note, for what was found in a buffer that was downloaded. Verifies its guards too. */
void step_note_contents(struct step *step, const struct buffer *buffer, owned_error problem);
