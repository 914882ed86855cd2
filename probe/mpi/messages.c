/* Who sends to whom, in the patterns that several checks share. */
#include "mpi/message_buffer.h"

struct message message_to_next(const struct step *step, int slot)
{
    (void)slot;
    return (struct message){.sender = step->rank, .receiver = (step->rank + 1) % step->size};
}

struct message message_from_previous(const struct step *step, int slot)
{
    (void)slot;
    return (struct message){.sender = (step->rank + step->size - 1) % step->size,
                            .receiver = step->rank};
}

struct message message_of_rank(const struct step *step, int slot)
{
    (void)step;
    return (struct message){.sender = slot, .receiver = EVERY_RANK, .share = (size_t)slot};
}

struct message message_of_self(const struct step *step, int slot)
{
    (void)slot;
    return message_of_rank(step, step->rank);
}
