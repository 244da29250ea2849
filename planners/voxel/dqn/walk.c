#include "planners/voxel/dqn/walk.h"

#include "models/base/memory.h"
#include "models/base/rng.h"

void walk_begin(struct walk *walk, const struct grid *grid, struct cell start, struct cell goal)
{
    walk->trail.count = 0;
    *walk = (struct walk){grid, goal, walk->trail, cell_length(cell_sub(goal, start)), 0};
    PUSH(&walk->trail, start);
}

void walk_move(struct walk *walk, int move)
{
    struct cell next = cell_add(walk_at(walk), grid_steps[move]);
    PUSH(&walk->trail, next);
    double distance = cell_length(cell_sub(walk->goal, next));
    walk->stalled_moves = distance < walk->closest ? 0 : walk->stalled_moves + 1;
    walk->closest = lesser(distance, walk->closest);
}

/* An open-addressed table from a cell to 1 plus the place of its last visit in the trail. */
struct visits {
    const struct cell *trail;
    size_t *slots, mask;
};

static size_t *last_visit(const struct visits *visits, struct cell cell)
{
    size_t slot = hash_mix((uint64_t)cell.x | (uint64_t)cell.y << 20 | (uint64_t)cell.z << 40) & visits->mask;
    while (visits->slots[slot] && !cell_equal(visits->trail[visits->slots[slot] - 1], cell))
        slot = (slot + 1) & visits->mask;
    return &visits->slots[slot];
}

void walk_erase_loops(const struct walk *walk, struct cell_path *path)
{
    size_t count = walk->trail.count, slots = 64;
    while (slots < 4 * count)
        slots *= 2;
    struct visits visits = {walk->trail.items, NEW(size_t, slots), slots - 1};
    for (size_t i = 0; i < count; i++)
        *last_visit(&visits, visits.trail[i]) = i + 1;
    for (size_t visit = 1;;) {
        struct cell cell = visits.trail[visit - 1];
        PUSH(path, cell);
        if (visit == count)
            break;
        for (uint32_t legal = grid_legal_moves(walk->grid, cell); legal; legal &= legal - 1) {
            size_t later = *last_visit(&visits, cell_add(cell, grid_steps[__builtin_ctz(legal)]));
            visit = later > visit ? later : visit;
        }
    }
    free(visits.slots);
}
