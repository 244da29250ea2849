/* OctoMap's .bt: a text header, then an octree of depth 16 about (0, 0, 0), depth first. An inner node is
 * two bits for each child. The tree is walked twice, to find the box round its leaves and then to fill it,
 * and is never built in memory. */
#include <stdint.h>

#include "api/formats/json.h"
#include "api/formats/maps/lines.h"

#define TREE_SIDE 65536

enum octree_child { CHILD_UNKNOWN, CHILD_FREE, CHILD_OCCUPIED, CHILD_INNER };

struct octree_walk {
    const unsigned char *next, *end;
    size_t nodes;
    struct cell low, high; /* round the leaves; high is just outside */
    struct voxel_map *map; /* NULL on the first walk */
    bool starts_free;
};

static void visit_leaf(struct octree_walk *walk, struct cell at, int side, enum octree_child child)
{
    if (!walk->map) {
        walk->low = (struct cell){(int)lesser(walk->low.x, at.x), (int)lesser(walk->low.y, at.y),
                                  (int)lesser(walk->low.z, at.z)};
        walk->high =
            (struct cell){(int)greater(walk->high.x, at.x + side), (int)greater(walk->high.y, at.y + side),
                          (int)greater(walk->high.z, at.z + side)};
    } else if (child == CHILD_OCCUPIED || !walk->starts_free) {
        struct cell low = {at.x - walk->low.x, at.y - walk->low.y, at.z - walk->low.z};
        struct cell high = {low.x + side - 1, low.y + side - 1, low.z + side - 1};
        voxel_map_fill(walk->map, low, high, child == CHILD_FREE ? VOXEL_FREE : VOXEL_OCCUPIED);
    }
}

static bool visit_inner(struct octree_walk *walk, struct cell corner, int side)
{
    if (side == 1 || walk->end - walk->next < 2)
        return false;
    unsigned children = walk->next[0] | walk->next[1] << 8;
    walk->next += 2;
    int half = side / 2;
    for (int i = 0; children; i++, children >>= 2) {
        enum octree_child child = children & 3;
        if (child == CHILD_UNKNOWN)
            continue;
        walk->nodes++;
        struct cell at = {corner.x + (i & 1) * half, corner.y + (i >> 1 & 1) * half,
                          corner.z + (i >> 2) * half};
        if (child != CHILD_INNER)
            visit_leaf(walk, at, half, child);
        else if (!visit_inner(walk, at, half))
            return false;
    }
    return true;
}

static bool visit_tree(struct octree_walk *walk, const struct lines *header)
{
    walk->next = (const unsigned char *)header->next;
    walk->end = (const unsigned char *)header->end;
    walk->nodes = 1;
    return visit_inner(walk, (struct cell){-TREE_SIDE / 2, -TREE_SIDE / 2, -TREE_SIDE / 2}, TREE_SIDE);
}

static bool read_header(struct lines *lines, size_t *nodes, double *resolution_m, struct fault *fault)
{
    while (lines_next(lines) && !field_is(lines, 0, "data"))
        if ((field_is(lines, 0, "size") && !field_count(lines, 1, nodes)) ||
            (field_is(lines, 0, "res") && (lines->count != 2 || !field_number(lines, 1, resolution_m))))
            return lines_refuse(lines, "one number", fault);
    if (lines->count == 0 || *resolution_m == 0)
        return lines_refuse(lines, "the lines size, res and data", fault);
    return true;
}

bool is_octomap(const struct map_file *source)
{
    return source_starts_with(source, "# Octomap OcTree binary file");
}

struct voxel_map *read_octomap(const struct map_file *source, struct fault *fault)
{
    struct lines header;
    lines_open(&header, source);
    size_t nodes = 0;
    double side_m = 0;
    if (!read_header(&header, &nodes, &side_m, fault))
        return NULL;
    struct octree_walk walk = {.low = {TREE_SIDE, TREE_SIDE, TREE_SIDE},
                               .high = {-TREE_SIDE, -TREE_SIDE, -TREE_SIDE},
                               .starts_free = json_text_is(source->options, "unknown", "free")};
    if (!visit_tree(&walk, &header) || walk.nodes != nodes || walk.high.x < walk.low.x) {
        fault_fill(fault, FAULT_UNSUPPORTED_MAP, "",
                   "The OctoMap is empty, cut short or damaged: its header states %zu nodes. Save it again.",
                   nodes);
        return NULL;
    }
    if (!is_padding((const char *)walk.next, header.end, 3)) {
        fault_fill(fault, FAULT_UNSUPPORTED_MAP, "",
                   "The OctoMap goes on after its tree of %zu nodes. Save it again.", nodes);
        return NULL;
    }
    struct vec3 low = {walk.low.x, walk.low.y, walk.low.z}, high = {walk.high.x, walk.high.y, walk.high.z};
    if (!voxels_fit_source(vec3_sub(high, low), source, fault))
        return NULL;
    walk.map = voxels_checked(vec3_sub(high, low), (struct vec3){side_m, side_m, side_m},
                              vec3_scale(low, side_m), fault);
    if (!walk.map)
        return NULL;
    if (!walk.starts_free)
        voxel_map_fill(walk.map, (struct cell){0}, walk.map->size, VOXEL_UNKNOWN);
    visit_tree(&walk, &header);
    return walk.map;
}
