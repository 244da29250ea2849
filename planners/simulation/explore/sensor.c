#include "planners/simulation/explore/sensor.h"

#include "models/base/memory.h"
#include "models/vehicle/attitude.h"

#define GOLDEN_ANGLE_RAD 2.399963229728653
#define FULL_RANGE 0x1p50
#define FEWEST_BEAMS 32.0
#define MOST_BEAMS 4096.0
#define MOST_VOXELS_A_SCAN 5e5

/* Beams lie a voxel apart at full range, where a scan's cost allows. */
struct sensor sensor_for(struct sensor_settings settings, const struct voxel_map *truth, struct rng rng)
{
    struct sensor sensor = {.settings = settings, .truth = truth, .axis = {1, 0, 0}, .rng = rng};
    struct vec3 resolution = truth->resolution;
    double reach = lesser(settings.range_m / lesser(resolution.x, lesser(resolution.y, resolution.z)),
                          vec3_length((struct vec3){truth->size.x, truth->size.y, truth->size.z}));
    double cap_height = 1 - cos(radians(settings.field_of_view_deg / 2));
    int count = (int)greater(
        lesser(2 * M_PI * cap_height * reach * reach, lesser(MOST_BEAMS, MOST_VOXELS_A_SCAN / reach)),
        FEWEST_BEAMS);
    for (int i = 0; i < count; i++) {
        double ahead = 1 - cap_height * i / count, aside = sqrt(1 - ahead * ahead);
        PUSH(&sensor.beams,
             (struct vec3){aside * cos(i * GOLDEN_ANGLE_RAD), aside * sin(i * GOLDEN_ANGLE_RAD), ahead});
    }
    return sensor;
}

static struct vec3 unit(struct vec3 vector)
{
    return vec3_scale(vector, 1 / vec3_length(vector));
}

static struct vec3 square_to(struct vec3 axis)
{
    return unit(vec3_cross(axis, fabs(axis.z) < 0.9 ? (struct vec3){0, 0, 1} : (struct vec3){1, 0, 0}));
}

void sensor_turn(struct sensor *sensor, struct vec3 toward, double time_s)
{
    if (vec3_length(toward) < 1e-9)
        return;
    toward = unit(toward);
    double most_rad = radians(GIMBAL_DEGPS) * time_s, ahead = vec3_dot(toward, sensor->axis);
    if (ahead >= cos(most_rad)) {
        sensor->axis = toward;
        return;
    }
    struct vec3 aside = vec3_along(toward, sensor->axis, -ahead);
    aside = vec3_length(aside) > 1e-6 ? unit(aside) : square_to(sensor->axis);
    sensor->axis = unit(vec3_along(vec3_scale(sensor->axis, cos(most_rad)), aside, sin(most_rad)));
}

/* Where a beam crosses the planes between voxels along one axis. Distances are whole numbers, with the range
 * at FULL_RANGE and the axis in their last two bits, so that no two are ever equal. */
struct crossings {
    int64_t next, apart, stride;
};

static struct crossings crossings_of(int axis, int64_t stride, double past_centre_m, double direction,
                                     double resolution_m, double range_m)
{
    int sign = direction < 0 ? -1 : 1;
    double per_metre = FULL_RANGE / range_m / greater(fabs(direction), 1e-12);
    double next = (resolution_m / 2 - sign * past_centre_m) * per_metre;
    return (struct crossings){((int64_t)clamp(next, 0, 2 * FULL_RANGE) & ~3) | axis,
                              (int64_t)lesser(resolution_m * per_metre, 2 * FULL_RANGE) & ~3, sign * stride};
}

/* Without a branch, as which axis comes next is as good as random. Returns the step in places. */
static inline int64_t cross_if_at(struct crossings *crossings, int64_t run)
{
    int64_t mask = -(int64_t)(crossings->next == run);
    crossings->next += crossings->apart & mask;
    return crossings->stride & mask;
}

/* Returns whether a beam goes on. */
static bool enter(const struct voxel_map *truth, struct cell voxel, double time_s, struct chart *chart)
{
    bool is_blocked = voxel_map_blocked(truth, voxel);
    if (cell_inside(voxel, truth->size) && !chart_has_seen(chart, voxel))
        chart_see(chart, voxel, is_blocked, time_s);
    return !is_blocked;
}

/* It passes one face at a time, so it never slips between voxels that meet at an edge. */
static void cast(const struct sensor *sensor, int64_t place, struct vec3 past_centre, struct vec3 direction,
                 double time_s, struct chart *chart)
{
    struct vec3 resolution = sensor->truth->resolution;
    int64_t row = chart->unseen->size.x, layer = row * chart->unseen->size.y;
    double range_m = sensor->settings.range_m;
    struct crossings x = crossings_of(0, 1, past_centre.x, direction.x, resolution.x, range_m);
    struct crossings y = crossings_of(1, row, past_centre.y, direction.y, resolution.y, range_m);
    struct crossings z = crossings_of(2, layer, past_centre.z, direction.z, resolution.z, range_m);
    for (int64_t run = 0; run <= (int64_t)FULL_RANGE;) {
        if (!chart_seen_free(chart, place) &&
            !enter(sensor->truth, chart_voxel_at(chart, place), time_s, chart))
            return;
        run = x.next < y.next ? x.next : y.next;
        run = z.next < run ? z.next : run;
        place += cross_if_at(&x, run) + cross_if_at(&y, run) + cross_if_at(&z, run);
    }
}

bool sensor_scan(struct sensor *sensor, struct vec3 position, double time_s, struct chart *chart,
                 const struct watch *watch)
{
    if (time_s * sensor->settings.rate_hz + 1e-6 < (double)sensor->scans)
        return false;
    sensor->scans++;
    /* The pattern rolls from scan to scan, so that its gaps do not last. */
    double roll_rad = rng_uniform(&sensor->rng, 0, 2 * M_PI);
    struct vec3 axis = sensor->axis, first = square_to(axis);
    first = vec3_along(vec3_scale(first, cos(roll_rad)), vec3_cross(axis, first), sin(roll_rad));
    struct vec3 second = vec3_cross(axis, first);
    struct cell voxel = voxel_map_cell_at(sensor->truth, position);
    struct vec3 past_centre = vec3_sub(position, voxel_map_centre(sensor->truth, voxel));
    for (size_t i = 0; i < sensor->beams.count && cell_inside(voxel, sensor->truth->size); i++) {
        struct vec3 beam = sensor->beams.items[i];
        beam = vec3_along(vec3_along(vec3_scale(axis, beam.z), first, beam.x), second, beam.y);
        size_t obstacles = chart->obstacle_count;
        cast(sensor, chart_place(chart, voxel), past_centre, beam, time_s, chart);
        /* Charting an obstacle takes time with the cube of the radius in voxels. */
        if (chart->obstacle_count != obstacles && watch_cancelled(watch))
            break;
    }
    return true;
}
