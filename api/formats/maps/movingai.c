/* Moving AI's .3dmap: the line "voxel X Y Z", then one blocked voxel a line. After "rev_voxel" the lines
 * list the free voxels instead. */
#include "api/formats/maps/lines.h"
#include "api/formats/maps/options.h"

static bool find_header(struct lines *lines, const struct map_file *source)
{
    lines_open(lines, source);
    return lines_next(lines) && (field_is(lines, 0, "voxel") || field_is(lines, 0, "rev_voxel"));
}

bool is_movingai(const struct map_file *source)
{
    struct lines lines;
    return find_header(&lines, source);
}

static bool read_triple(const struct lines *lines, int first, double triple[3])
{
    for (int axis = 0; axis < 3; axis++) {
        size_t value;
        if (!field_count(lines, first + axis, &value))
            return false;
        triple[axis] = (double)value;
    }
    return lines->count == first + 3;
}

/* Counts from the far end along an axis that the turn reverses. */
static int turned_index(double index, int sign, int size)
{
    return (int)(sign < 0 ? size - 1 + index : index);
}

static bool read_voxels(struct lines *lines, const double size[3], struct turn turn, struct voxel_map *map,
                        struct fault *fault)
{
    bool lists_free = field_is(lines, 0, "rev_voxel");
    if (lists_free)
        voxel_map_fill(map, (struct cell){0}, map->size, VOXEL_OCCUPIED);
    while (lines_next(lines)) {
        double index[3];
        if (!read_triple(lines, 0, index) || index[0] >= size[0] || index[1] >= size[1] ||
            index[2] >= size[2])
            return lines_refuse(lines, "three whole numbers, from 0 and below the map's size", fault);
        struct vec3 at = turned(turn, index);
        struct cell cell = {turned_index(at.x, turn.sign[0], map->size.x),
                            turned_index(at.y, turn.sign[1], map->size.y),
                            turned_index(at.z, turn.sign[2], map->size.z)};
        voxel_map_set(map, cell, lists_free ? VOXEL_FREE : VOXEL_OCCUPIED);
    }
    return true;
}

struct voxel_map *read_movingai(const struct map_file *source, struct fault *fault)
{
    struct vec3 resolution = {1, 1, 1}, origin = {0};
    if (!option_resolution(source->options, &resolution, fault) ||
        !option_origin(source->options, &origin, fault))
        return NULL;
    struct lines lines;
    double size[3];
    if (!find_header(&lines, source) || !read_triple(&lines, 1, size)) {
        lines_refuse(&lines, "\"voxel\" and the map's size as three whole numbers", fault);
        return NULL;
    }
    struct turn turn = option_up(source->options);
    struct vec3 counts = {size[turn.axis[0]], size[turn.axis[1]], size[turn.axis[2]]};
    if (field_is(&lines, 0, "rev_voxel") && !voxels_fit_source(counts, source, fault))
        return NULL;
    struct voxel_map *map = voxels_checked(counts, resolution, origin, fault);
    if (!map || read_voxels(&lines, size, turn, map, fault))
        return map;
    voxel_map_free(map);
    return NULL;
}
