/* Legal moves join two cells exactly when steps across faces do. So a flood fill decides it, 64 cells at a
 * time. Two floods take turns and head for each other: they soon meet, or the smaller region is exhausted. */
#include "models/base/memory.h"
#include "planners/voxel/grid/grid.h"

struct flood {
    uint64_t *reached; /* laid out like the grid's bits */
    struct {
        uint32_t *items;
        size_t count, capacity;
    } waiting; /* words that have gained cells */
    struct cell toward;
};

/* The runs of open cells that hold a seed. */
static uint64_t fill_runs(uint64_t seeds, uint64_t open)
{
    seeds |= ((open + seeds) ^ open) & open;
    for (int shift = 1; shift < 64; shift *= 2) {
        seeds |= open & seeds >> shift;
        open &= open >> shift;
    }
    return seeds;
}

static void reach(const struct grid *grid, struct flood *flood, size_t word, uint64_t cells)
{
    uint64_t open = ~grid->bits[word];
    if (!(cells & open) || !(cells & open & ~flood->reached[word]))
        return;
    flood->reached[word] |= fill_runs(cells & open, open);
    PUSH(&flood->waiting, (uint32_t)word);
}

static void begin(const struct grid *grid, struct flood *flood, uint64_t *reached, struct cell from,
                  struct cell toward)
{
    *flood = (struct flood){.reached = reached, .toward = toward};
    reach(grid, flood, grid_words(grid, from.y, from.z) - grid->bits + from.x / 64, 1ULL << from.x % 64);
}

/* The neighbour that is reached last is taken next, so steps toward the other end come last. */
static void spread(const struct grid *grid, struct flood *flood, uint32_t word)
{
    uint32_t row_words = grid->row_words, layer_words = grid->layer_words,
             in_layer = (word - 1) % layer_words;
    int gaps[3] = {flood->toward.x / 64 - (int)(in_layer % row_words),
                   flood->toward.y + 1 - (int)(in_layer / row_words),
                   flood->toward.z + 1 - (int)((word - 1) / layer_words)};
    size_t strides[3] = {1, row_words, layer_words};
    uint64_t cells = flood->reached[word];
    for (int nearer = 0; nearer < 2; nearer++)
        for (int axis = 2; axis >= 0; axis--) {
            if ((gaps[axis] < 0) == nearer)
                reach(grid, flood, word - strides[axis], axis ? cells : cells << 63);
            if ((gaps[axis] > 0) == nearer)
                reach(grid, flood, word + strides[axis], axis ? cells : cells >> 63);
        }
}

bool grid_connected(const struct grid *grid, struct cell a, struct cell b, const struct watch *watch)
{
    struct flood floods[2];
    begin(grid, &floods[0], NEW(uint64_t, grid_word_count(grid)), a, b);
    begin(grid, &floods[1], NEW(uint64_t, grid_word_count(grid)), b, a);
    bool met = false;
    for (size_t turn = 1; !met && floods[turn % 2].waiting.count; turn++) {
        if (turn % 4096 == 0 && watch && watch_stopped(watch))
            break;
        struct flood *flood = &floods[turn % 2];
        uint32_t word = flood->waiting.items[--flood->waiting.count];
        met = floods[0].reached[word] & floods[1].reached[word];
        spread(grid, flood, word);
    }
    for (int i = 0; i < 2; i++) {
        free(floods[i].reached);
        free(floods[i].waiting.items);
    }
    return met;
}

void grid_flood(const struct grid *grid, struct cell cell, uint64_t *reached, const struct watch *watch)
{
    struct flood flood;
    begin(grid, &flood, reached, cell, cell);
    for (size_t turn = 1; flood.waiting.count && (turn % 4096 || !watch_stopped(watch)); turn++)
        spread(grid, &flood, flood.waiting.items[--flood.waiting.count]);
    free(flood.waiting.items);
}
