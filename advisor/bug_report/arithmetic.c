#include "bug_report/arithmetic.h"

static const char *input_of(struct arena *arena, const struct number_type *type, int most)
{
    const char *with_sign = arena_format(arena, "%% %d) - %d", 2 * most + 1, most);

    if (most == 0)
        return "(number)bits";
    if (type->index_offset != 0)
        return arena_format(arena, "(number){(int)(bits %s, (int)((bits >> 32) %% 1000)}",
                            with_sign);
    if (type->kind == NUMBER_COMPLEX)
        return arena_format(arena, "((int)(bits %s) + ((int)((bits >> 32) %s) * I", with_sign,
                            with_sign);
    if (type->kind == NUMBER_SIGNED || type->kind == NUMBER_REAL)
        return arena_format(arena, "(number)((int)(bits %s)", with_sign);
    /* Addresses too, which the check keeps positive outside the full range. */
    return arena_format(arena, "(number)(bits %% %d)", most + 1);
}

void arithmetic_describe(struct template_fill *fill, const struct reduction *reduction)
{
    const struct number_type *type = reduction->type;
    const struct reduce_op_info *op = &reduce_ops[reduction->op];
    /* Without the 1u, two unsigned shorts would overflow as ints. */
    const bool wraps = reduction->full_range && reduction->op == REDUCE_PROD;

    template_assume(fill, "pair", type->index_offset != 0);
    template_assume(fill, "complex", type->kind == NUMBER_COMPLEX);
    template_set(fill, "op", op->mpi_name);
    template_set(fill, "mpi_type", type->mpi_name);
    template_set(fill, "c_type", type->c_name);
    template_set(fill, "combine", wraps ? "1u * a * b" : op->in_c);
    template_set(fill, "input", input_of(fill->arena, type, reduction->full_range ? 0 : op->most));
}
