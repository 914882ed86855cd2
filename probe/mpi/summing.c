#include "mpi/summing.h"

#include "data/sums.h"

void summing_run(struct step *step, bool in_place, add_up *add)
{
    struct buffer *receive = &step->probe->receive;
    struct buffer *send = in_place ? receive : &step->probe->send;
    const struct sum sum = {
        .element_bytes = step->shape.element_bytes,
        .count = step->shape.columns,
        .round = step->round,
        .ranks = step->size,
    };

    buffer_begin(send, step->bytes);
    sum_fill(&sum, step->rank, send->host);
    step_upload(step, send);
    if (!in_place)
        step_poison(step, receive, step->bytes);

    add(step, in_place ? NULL : send->data, receive->data, sum.count);

    step_download(step, receive);
    step_note_contents(step, receive, sum_verify_total(&sum, receive->host));
    if (!in_place) {
        step_download(step, send);
        step_note_contents(step, send, sum_verify_term(&sum, step->rank, send->host));
    }
}
