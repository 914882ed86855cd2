#include "data/layout.h"

#include "data/pattern.h"
#include "shared/base/heap.h"

#include <string.h>

size_t layout_bytes(const struct layout *layout)
{
    return layout->rows * layout->columns * layout->element_bytes;
}

static size_t run_offset(const struct layout *layout, const struct block *block, size_t row)
{
    return (row * layout->columns + block->first_column) * layout->element_bytes;
}

void layout_fill(const struct layout *layout, int sender, uint8_t *data)
{
    size_t written = 0;

    for (size_t row = 0; row < layout->rows; row++) {
        for (size_t i = 0; i < layout->block_count; i++) {
            const struct block *block = &layout->blocks[i];
            if (block->sender != sender)
                continue;
            size_t start = run_offset(layout, block, row);
            size_t run = block->columns * layout->element_bytes;
            memset(data + written, POISON, start - written);
            pattern_fill(data + start, run, block->seed, row * run);
            written = start + run;
        }
    }
    memset(data + written, POISON, layout_bytes(layout) - written);
}

static owned_error verify_gap(const uint8_t *data, size_t from, size_t to)
{
    size_t wrong = from + poison_first_wrong(data + from, to - from);
    if (wrong == to)
        return NULL;
    return heap_format("offset %zu, in a gap that must stay untouched: expected 0x%02x, got 0x%02x",
                       wrong, POISON, data[wrong]);
}

owned_error layout_verify(const struct layout *layout, const uint8_t *data)
{
    size_t verified = 0;

    for (size_t row = 0; row < layout->rows; row++) {
        for (size_t i = 0; i < layout->block_count; i++) {
            const struct block *block = &layout->blocks[i];
            size_t start = run_offset(layout, block, row);
            size_t run = block->columns * layout->element_bytes;
            owned_error problem = verify_gap(data, verified, start);
            if (problem)
                return problem;

            size_t right = pattern_first_wrong(data + start, run, block->seed, row * run);
            if (right < run) {
                uint8_t found = data[start + right];
                return heap_format("offset %zu, in rank %d's data: expected 0x%02x, got 0x%02x%s",
                                   start + right, block->sender,
                                   pattern_byte(block->seed, row * run + right), found,
                                   found == POISON ? " (never written)" : "");
            }
            verified = start + run;
        }
    }
    return verify_gap(data, verified, layout_bytes(layout));
}
