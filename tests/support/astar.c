#include "tests/support/astar.h"

#include <string.h>

#include "models/base/memory.h"

struct entry {
    double estimate, cost;
    int cell;
};

struct astar {
    int width, depth; /* with a blocked border */
    uint8_t *blocked;
    uint16_t *seen, query;
    double *cost;
    double length_m[8]; /* by the axes that a move changes */
    int offset[27], axes[27];
    uint32_t box[27];
    struct {
        struct entry *items;
        size_t count, capacity;
    } heap;
};

static int index_of(const struct astar *astar, struct cell cell)
{
    return ((cell.z + 1) * astar->depth + cell.y + 1) * astar->width + cell.x + 1;
}

struct astar *astar_new(const struct voxel_map *map)
{
    struct astar *astar = NEW(struct astar, 1);
    *astar = (struct astar){.width = map->size.x + 2, .depth = map->size.y + 2};
    size_t count = (size_t)astar->width * astar->depth * (map->size.z + 2);
    astar->blocked = memset(NEW(uint8_t, count), 1, count);
    astar->seen = NEW(uint16_t, count);
    astar->cost = NEW(double, count);
    struct cell cell;
    for (cell.z = 0; cell.z < map->size.z; cell.z++)
        for (cell.y = 0; cell.y < map->size.y; cell.y++)
            for (cell.x = 0; cell.x < map->size.x; cell.x++)
                astar->blocked[index_of(astar, cell)] = voxel_map_blocked(map, cell);
    for (int move = 0; move < 27; move++) {
        int x = move % 3 - 1, y = move / 3 % 3 - 1, z = move / 9 - 1;
        astar->offset[move] = (z * astar->depth + y) * astar->width + x;
        astar->axes[move] = abs(x) + 2 * abs(y) + 4 * abs(z);
        astar->length_m[astar->axes[move]] =
            vec3_length((struct vec3){x * map->resolution.x, y * map->resolution.y, z * map->resolution.z});
        for (int part = 0; part < 8; part++)
            astar->box[move] |=
                1U << (13 + (part & 1 ? x : 0) + (part & 2 ? 3 * y : 0) + (part & 4 ? 9 * z : 0));
    }
    return astar;
}

void astar_free(struct astar *astar)
{
    free(astar->blocked);
    free(astar->seen);
    free(astar->cost);
    free(astar->heap.items);
    free(astar);
}

static bool comes_first(struct entry a, struct entry b)
{
    return fabs(a.estimate - b.estimate) < 1e-9 ? a.cost > b.cost : a.estimate < b.estimate;
}

static void heap_add(struct astar *astar, struct entry entry)
{
    PUSH(&astar->heap, entry);
    struct entry *items = astar->heap.items;
    size_t at = astar->heap.count - 1;
    while (at > 0 && comes_first(entry, items[(at - 1) / 2])) {
        items[at] = items[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    items[at] = entry;
}

static struct entry heap_take(struct astar *astar)
{
    struct entry *items = astar->heap.items, first = items[0], moved = items[--astar->heap.count];
    size_t at = 0;
    while (2 * at + 1 < astar->heap.count) {
        size_t child = 2 * at + 1;
        if (child + 1 < astar->heap.count && comes_first(items[child + 1], items[child]))
            child++;
        if (!comes_first(items[child], moved))
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = moved;
    return first;
}

static double empty_space_m(const struct astar *astar, int x, int y, int z)
{
    x = abs(x), y = abs(y), z = abs(z);
    int longest = x >= y && x >= z ? 1 : y >= z ? 2 : 4, shortest = z <= x && z <= y ? 4 : y <= x ? 2 : 1;
    int gaps[5] = {0, x, y, 0, z};
    if (longest == shortest)
        return x * astar->length_m[7];
    int middle = gaps[7 - longest - shortest];
    return gaps[shortest] * astar->length_m[7] + (middle - gaps[shortest]) * astar->length_m[7 - shortest] +
           (gaps[longest] - middle) * astar->length_m[longest];
}

double astar_length_m(struct astar *astar, struct cell start, struct cell goal)
{
    int first = index_of(astar, start), last = index_of(astar, goal);
    astar->heap.count = 0;
    astar->seen[first] = ++astar->query;
    astar->cost[first] = 0;
    heap_add(astar, (struct entry){0, 0, first});
    while (astar->heap.count) {
        struct entry here = heap_take(astar);
        if (here.cell == last)
            return here.cost;
        if (here.cost > astar->cost[here.cell])
            continue;
        int row = here.cell / astar->width;
        struct cell gap = {here.cell % astar->width - 2 - goal.x, row % astar->depth - 2 - goal.y,
                           row / astar->depth - 2 - goal.z};
        uint32_t blocked = 0;
        for (int move = 0; move < 27; move++)
            blocked |= (uint32_t)astar->blocked[here.cell + astar->offset[move]] << move;
        for (int move = 0; move < 27; move++) {
            int next = here.cell + astar->offset[move];
            double cost = here.cost + astar->length_m[astar->axes[move]];
            if (blocked & astar->box[move] ||
                (astar->seen[next] == astar->query && astar->cost[next] < cost + 1e-9))
                continue;
            astar->seen[next] = astar->query;
            astar->cost[next] = cost;
            heap_add(astar, (struct entry){cost + empty_space_m(astar, gap.x + move % 3, gap.y + move / 3 % 3,
                                                                gap.z + move / 9),
                                           cost, next});
        }
    }
    return INFINITY;
}
