#include "planners/qlearning/table.h"

#include "models/base/memory.h"

enum { PAGE_ROWS = 256, FIRST_SLOTS = 2048 };

static struct q_slot *slot_of(const struct q_table *table, uint64_t key)
{
    size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;
    for (;; at++) {
        struct q_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->row || slot->key == key)
            return slot;
    }
}

static void grow(struct q_table *table)
{
    struct q_slot *old = table->slots;
    size_t old_count = table->slot_count;
    table->slot_count = old_count ? 2 * old_count : FIRST_SLOTS;
    table->slots = NEW(struct q_slot, table->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].row)
            *slot_of(table, old[i].key) = old[i];
    free(old);
}

struct q_row *q_table_row(struct q_table *table, uint64_t key, bool *is_new)
{
    if (2 * table->row_count >= table->slot_count)
        grow(table);
    struct q_slot *slot = slot_of(table, key);
    *is_new = !slot->row;
    if (!*is_new)
        return slot->row;
    if (table->row_count % PAGE_ROWS == 0)
        PUSH(&table->pages, memory_resize(NULL, PAGE_ROWS, sizeof(struct q_row)));
    *slot = (struct q_slot){key, &table->pages.items[table->pages.count - 1][table->row_count++ % PAGE_ROWS]};
    return slot->row;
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
