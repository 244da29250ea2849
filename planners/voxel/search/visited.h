/* The cells that a search has expanded: a hash table of bricks of 4 x 4 x 4 bits, so that neighbours share a
 * slot and nothing is as large as the map. Start from {0}, and free slots. */
#pragma once

#include "models/base/memory.h"
#include "models/world/voxels/bricks.h"

struct visited {
    struct visited_slot {
        uint64_t brick, cells; /* 0 is no brick */
    } * slots;
    size_t count, capacity;
};

static inline struct visited_slot *visited_slot(const struct visited *visited, uint64_t brick)
{
    size_t slot = (brick * 0x9e3779b97f4a7c15U >> 32) * visited->capacity >> 32;
    while (visited->slots[slot].brick != brick && visited->slots[slot].brick)
        slot = (slot + 1) & (visited->capacity - 1);
    return &visited->slots[slot];
}

static inline void visited_grow(struct visited *visited)
{
    struct visited old = *visited;
    visited->capacity = !old.capacity ? 512 : old.capacity < 65536 ? 4 * old.capacity : 2 * old.capacity;
    visited->slots = NEW(struct visited_slot, visited->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].brick)
            *visited_slot(visited, old.slots[i].brick) = old.slots[i];
    free(old.slots);
}

static inline uint64_t visited_brick(struct cell cell)
{
    return (uint64_t)(cell.x | 3) | (uint64_t)(cell.y >> 2) << 16 | (uint64_t)(cell.z >> 2) << 32;
}

/* Returns whether the cell is new. */
static inline bool visited_add(struct visited *visited, struct cell cell)
{
    if (3 * visited->count >= visited->capacity)
        visited_grow(visited);
    uint64_t brick = visited_brick(cell), bit = 1ULL << cube_bit(cell);
    struct visited_slot *slot = visited_slot(visited, brick);
    uint64_t before = slot->cells;
    visited->count += !before;
    *slot = (struct visited_slot){brick, before | bit};
    return !(before & bit);
}
