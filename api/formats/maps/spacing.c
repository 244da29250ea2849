/* How far apart a cloud's points are. The cloud is halved again and again, but only down to some hundred
 * small patches, and the neighbours of the point in the middle of each are measured.
 *
 * A lattice along the axes fills voxels as small as its step. A turned lattice needs sqrt(2) times that.
 * Scattered points leave holes by chance, and need twice the distance to the fourth neighbour. Scan lines
 * need the distance to the next line. */
#include <string.h>

#include "api/formats/maps/cloud.h"
#include "models/base/memory.h"

#define PATCHES 256
#define PATCH_POINTS 512
#define LEAST_NEIGHBOURS 15
/* The share of the patches whose gaps are closed. The rest are taken for strays and edges. */
#define COVERED 0.8

struct survey {
    double fourth_m[PATCHES], across_m[PATCHES], scatter[PATCHES];
    size_t count;
};

void cloud_bounds(const struct vec3 *points, size_t count, struct vec3 *low, struct vec3 *high)
{
    struct vec3 least = points[0], most = points[0];
    for (size_t i = 1; i < count; i++) {
        struct vec3 at = points[i];
        least = (struct vec3){lesser(least.x, at.x), lesser(least.y, at.y), lesser(least.z, at.z)};
        most = (struct vec3){greater(most.x, at.x), greater(most.y, at.y), greater(most.z, at.z)};
    }
    *low = least;
    *high = most;
}

static int by_length(const void *a, const void *b)
{
    double first = vec3_length(*(const struct vec3 *)a), second = vec3_length(*(const struct vec3 *)b);
    return first != second ? (first > second) - (first < second) : memcmp(a, b, sizeof(struct vec3));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The offsets from the patch's middle point to the others, nearest first, without repeats. */
static size_t find_neighbours(const struct vec3 *points, size_t count, struct vec3 *offsets)
{
    struct vec3 mean = {0}, middle = points[0];
    for (size_t i = 0; i < count; i++)
        mean = vec3_add(mean, vec3_scale(points[i], 1.0 / (double)count));
    for (size_t i = 0; i < count; i++)
        if (vec3_distance(points[i], mean) < vec3_distance(middle, mean))
            middle = points[i];
    for (size_t i = 0; i < count; i++)
        offsets[i] = vec3_sub(points[i], middle);
    qsort(offsets, count, sizeof *offsets, by_length);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (vec3_distance(offsets[i], distinct ? offsets[distinct - 1] : (struct vec3){0}) > 1e-6)
            offsets[distinct++] = offsets[i];
    return distinct;
}

static bool is_along_an_axis(struct vec3 offset)
{
    return greater(fabs(offset.x), greater(fabs(offset.y), fabs(offset.z))) > 0.9999 * vec3_length(offset);
}

static void measure_patch(struct survey *survey, const struct vec3 *points, size_t count)
{
    struct vec3 offsets[PATCH_POINTS];
    size_t neighbours = find_neighbours(points, count, offsets);
    if (neighbours < LEAST_NEIGHBOURS)
        return;
    double nearest_m = vec3_length(offsets[0]), fourth_m = vec3_length(offsets[3]);
    size_t across = 1;
    while (across + 1 < neighbours &&
           fabs(vec3_dot(offsets[0], offsets[across])) > M_SQRT1_2 * nearest_m * vec3_length(offsets[across]))
        across++;
    bool is_aligned = is_along_an_axis(offsets[0]) && is_along_an_axis(offsets[across]);
    survey->across_m[survey->count] = vec3_length(offsets[across]) * (is_aligned ? 1 : M_SQRT2);
    survey->fourth_m[survey->count] = is_aligned ? nearest_m : fourth_m;
    survey->scatter[survey->count++] = is_aligned ? 1 : lesser(fourth_m / nearest_m, 2);
}

/* Moves the points of the lower half of the box to the front, and counts them. */
static size_t halve(struct vec3 *points, size_t count)
{
    struct vec3 low, high;
    cloud_bounds(points, count, &low, &high);
    struct vec3 extent = vec3_sub(high, low), axis = {0};
    double longest = greater(extent.x, greater(extent.y, extent.z));
    if (longest < 1e-5)
        return 0;
    *(longest == extent.x ? &axis.x : longest == extent.y ? &axis.y : &axis.z) = 1;
    double middle = vec3_dot(vec3_lerp(low, high, 0.5), axis);
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        struct vec3 point = points[i];
        points[i] = points[lower];
        points[lower] = point;
        lower += vec3_dot(point, axis) < middle;
    }
    return lower;
}

static void survey_part(struct survey *survey, struct vec3 *points, size_t count, size_t patches)
{
    if (patches == 0 || count == 0)
        return;
    if (count <= PATCH_POINTS) {
        measure_patch(survey, points, count);
        return;
    }
    size_t lower = halve(points, count), lower_patches = (patches * lower + count / 2) / count;
    if (lower == 0)
        return;
    survey_part(survey, points, lower, lower_patches);
    survey_part(survey, points + lower, count - lower, patches - lower_patches);
}

static double share_below(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, by_value);
    return values[(size_t)(share * (double)count)];
}

double cloud_spacing_m(struct vec3 *points, size_t count)
{
    struct survey survey = {0};
    survey_part(&survey, points, count, PATCHES);
    if (survey.count == 0)
        return 0;
    return greater(share_below(survey.fourth_m, survey.count, COVERED) *
                       share_below(survey.scatter, survey.count, 0.5),
                   share_below(survey.across_m, survey.count, COVERED));
}
