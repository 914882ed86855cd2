#include "mpi/step.h"

#include "shared/base/heap.h"

#include <stdlib.h>

void step_note(struct step *step, enum symptom symptom, owned_error problem)
{
    if (step->problem) {
        free(problem);
        return;
    }
    step->symptom = symptom;
    step->problem = problem;
}

void step_note_mpi(struct step *step, const char *call, int code)
{
    if (code == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    PMPI_Error_string(code, text, &length);
    step_note(step, SYMPTOM_ERROR, heap_format("%s returned %d: %s", call, code, text));
}

void step_wait(struct step *step, const char *call, int code, MPI_Request *request)
{
    step_note_mpi(step, call, code);
    if (code == MPI_SUCCESS)
        step_note_mpi(step, "MPI_Wait", MPI_Wait(request, MPI_STATUS_IGNORE));
}

void step_upload(struct step *step, struct buffer *buffer)
{
    step_note(step, SYMPTOM_ERROR, buffer_upload(buffer));
}

void step_poison(struct step *step, struct buffer *buffer, size_t bytes)
{
    buffer_begin(buffer, bytes);
    buffer_poison(buffer);
    step_upload(step, buffer);
}

void step_download(struct step *step, struct buffer *buffer)
{
    step_note(step, SYMPTOM_ERROR, buffer_download(buffer));
}

void step_note_contents(struct step *step, const struct buffer *buffer, owned_error problem)
{
    if (!problem)
        problem = buffer_verify_guards(buffer);
    if (problem && buffer == &step->probe->send) {
        step_note(step, SYMPTOM_WRONG_DATA, heap_format("send buffer changed, %s", problem));
        free(problem);
    } else {
        step_note(step, SYMPTOM_WRONG_DATA, problem);
    }
}
