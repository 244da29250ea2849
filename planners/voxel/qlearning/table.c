#include "planners/voxel/qlearning/table.h"

#include "models/base/memory.h"

enum { FIRST_SLOTS = 4096 };

static uint32_t key_of(struct cell size, struct cell cell)
{
    return ((uint32_t)cell.z * (uint32_t)size.y + (uint32_t)cell.y) * (uint32_t)size.x + (uint32_t)cell.x;
}

static struct q_slot *slot_of(const struct q_table *table, uint32_t key)
{
    for (size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;; at++) {
        struct q_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->row_after || slot->key == key)
            return slot;
    }
}

static void grow(struct q_table *table)
{
    struct q_slot *old = table->slots;
    uint32_t old_count = table->slot_count;
    table->slot_count = old_count ? 2 * old_count : FIRST_SLOTS;
    table->slots = NEW(struct q_slot, table->slot_count);
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i].row_after)
            *slot_of(table, old[i].key) = old[i];
    free(old);
}

struct q_row *q_table_add(struct q_table *table, struct cell size, struct cell cell, uint32_t moves)
{
    if (3 * table->row_count >= table->slot_count)
        grow(table);
    if (table->row_count % Q_PAGE_ROWS == 0)
        PUSH(&table->pages, memory_resize(NULL, Q_PAGE_ROWS, sizeof(struct q_row)));
    uint32_t number = table->row_count++, key = key_of(size, cell);
    *slot_of(table, key) = (struct q_slot){key, number + 1};
    struct q_row *row = q_table_row(table, number);
    *row = (struct q_row){.moves = moves, .shared = NAN};
    for (; moves; moves &= moves - 1) {
        int move = __builtin_ctz(moves), back = GRID_MOVES - 1 - move;
        uint32_t found = slot_of(table, key_of(size, cell_add(cell, grid_steps[move])))->row_after;
        if (!found)
            continue;
        struct q_row *neighbour = q_table_row(table, found - 1);
        row->next[move] = found - 1;
        row->linked |= 1U << move;
        neighbour->next[back] = number;
        neighbour->linked |= 1U << back;
    }
    return row;
}

void q_table_clear(struct q_table *table)
{
    for (size_t i = 0; i < table->pages.count; i++)
        free(table->pages.items[i]);
    free(table->pages.items);
    free(table->slots);
    *table = (struct q_table){0};
}

float q_best_value(const struct q_row *row)
{
    float lanes[4];
    memcpy(lanes, row->q, sizeof lanes);
    for (int i = 4; i < Q_WIDTH; i += 4)
        for (int lane = 0; lane < 4; lane++)
            lanes[lane] = row->q[i + lane] > lanes[lane] ? row->q[i + lane] : lanes[lane];
    float left = lanes[0] > lanes[1] ? lanes[0] : lanes[1], right = lanes[2] > lanes[3] ? lanes[2] : lanes[3];
    return left > right ? left : right;
}
