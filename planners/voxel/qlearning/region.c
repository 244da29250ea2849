/* An obstacle is a connected set of blocked cells, flooded run by run along x. It may be a whole building, so
 * only its part within a window round the line counts. */
#include "planners/voxel/qlearning/region.h"

#include "models/base/memory.h"

enum { WINDOW_IN_REACHES = 8, MOST_REACH = 32, MOST_OBSTACLE_REACH = 8 };

/* Rows of bits with a border of one cell. Untouched pages cost nothing. */
struct cell_marks {
    uint64_t *words;
    size_t row_words, rows;
};

struct region {
    struct cell size;
    struct cell_marks kept;
};

struct region_flood {
    const struct grid *grid;
    struct region *region;
    struct cell_marks seen;
    struct vec3 from, to;
    int reach;
    struct cell_path seeds;
};

static struct cell_marks marks_new(struct cell size)
{
    struct cell_marks marks = {NULL, (size_t)size.x / 64 + 2, (size_t)size.y + 2};
    marks.words = NEW(uint64_t, marks.row_words * marks.rows * (size.z + 2));
    return marks;
}

static uint64_t *row_of(const struct cell_marks *marks, int y, int z)
{
    return marks->words + ((size_t)(z + 1) * marks->rows + (size_t)(y + 1)) * marks->row_words;
}

static bool is_marked(const struct cell_marks *marks, struct cell cell)
{
    return row_of(marks, cell.y, cell.z)[(cell.x + 1) >> 6] >> ((cell.x + 1) & 63) & 1;
}

static void mark_box(struct cell_marks *marks, struct cell low, struct cell high)
{
    for (int word = (low.x + 1) >> 6; word <= (high.x + 1) >> 6; word++) {
        uint64_t bits = UINT64_MAX;
        if (word == (low.x + 1) >> 6)
            bits &= UINT64_MAX << ((low.x + 1) & 63);
        if (word == (high.x + 1) >> 6)
            bits &= UINT64_MAX >> (63 - ((high.x + 1) & 63));
        for (int z = low.z; z <= high.z; z++)
            for (int y = low.y; y <= high.y; y++)
                row_of(marks, y, z)[word] |= bits;
    }
}

static int within(int index, int size)
{
    return index < 0 ? 0 : index < size ? index : size - 1;
}

static void keep_around(struct region *region, struct cell first, int last_x, int reach)
{
    struct cell size = region->size;
    mark_box(&region->kept,
             (struct cell){within(first.x - reach, size.x), within(first.y - reach, size.y),
                           within(first.z - reach, size.z)},
             (struct cell){within(last_x + reach, size.x), within(first.y + reach, size.y),
                           within(first.z + reach, size.z)});
}

static struct vec3 point_of(struct cell cell)
{
    return (struct vec3){cell.x, cell.y, cell.z};
}

static bool is_new_obstacle(const struct region_flood *flood, struct cell cell)
{
    return cell_inside(cell, flood->grid->size) && !is_marked(&flood->seen, cell) &&
           grid_blocked(flood->grid, cell);
}

static void seed_row(struct region_flood *flood, struct cell first, int last_x)
{
    bool in_run = false;
    for (struct cell cell = first; cell.x <= last_x; cell.x++) {
        bool blocked = is_new_obstacle(flood, cell);
        if (blocked && !in_run)
            PUSH(&flood->seeds, cell);
        in_run = blocked;
    }
}

static void flood_run(struct region_flood *flood, struct cell first)
{
    struct cell last = first;
    while (is_new_obstacle(flood, (struct cell){first.x - 1, first.y, first.z}))
        first.x--;
    while (is_new_obstacle(flood, (struct cell){last.x + 1, last.y, last.z}))
        last.x++;
    mark_box(&flood->seen, first, last);
    keep_around(flood->region, first, last.x,
                flood->reach < MOST_OBSTACLE_REACH ? flood->reach : MOST_OBSTACLE_REACH);
    static const int beside[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (size_t i = 0; i < COUNT(beside); i++)
        seed_row(flood, (struct cell){first.x, first.y + beside[i][0], first.z + beside[i][1]}, last.x);
}

static void keep_main_obstacles(struct region_flood *flood, const struct watch *watch)
{
    for (unsigned done = 1; flood->seeds.count && (done % 4096 || !watch_stopped(watch)); done++) {
        struct cell seed = flood->seeds.items[--flood->seeds.count];
        if (is_new_obstacle(flood, seed) &&
            segment_distance(flood->from, flood->to, point_of(seed)) <= WINDOW_IN_REACHES * flood->reach)
            flood_run(flood, seed);
    }
}

struct region *region_new(const struct grid_query *query, int reach)
{
    if (reach > MOST_REACH)
        return NULL;
    struct region *region = NEW(struct region, 1);
    *region = (struct region){query->grid->size, marks_new(query->grid->size)};
    struct region_flood flood = {
        query->grid, region, marks_new(region->size), point_of(query->start), point_of(query->goal), reach};
    int steps = (int)ceil(vec3_distance(flood.from, flood.to));
    for (int step = 0; step <= steps; step++) {
        struct vec3 point = vec3_lerp(flood.from, flood.to, (double)step / steps);
        struct cell cell = {(int)lround(point.x), (int)lround(point.y), (int)lround(point.z)};
        if (step % (1 + reach / 4) == 0)
            keep_around(region, cell, cell.x, reach);
        if (grid_blocked(query->grid, cell))
            PUSH(&flood.seeds, cell);
    }
    keep_main_obstacles(&flood, query->watch);
    free(flood.seeds.items);
    free(flood.seen.words);
    return region;
}

void region_free(struct region *region)
{
    if (region)
        free(region->kept.words);
    free(region);
}

uint32_t region_moves(const struct region *region, struct cell cell)
{
    if (!region)
        return GRID_ALL_MOVES;
    uint32_t kept = 0;
    for (int row = 0; row < 9; row++) {
        uint16_t bits;
        memcpy(&bits,
               (const char *)row_of(&region->kept, cell.y + row % 3 - 1, cell.z + row / 3 - 1) +
                   (cell.x >> 3),
               sizeof bits);
        kept |= (bits >> (cell.x & 7) & 7U) << 3 * row;
    }
    return (kept & 0x1fff) | kept >> 14 << 13;
}
