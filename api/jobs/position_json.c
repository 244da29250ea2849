#include <string.h>

#include "api/formats/json.h"
#include "api/jobs/mission_json.h"
#include "models/base/memory.h"

enum { SIDE_STEPS = 8 };

static bool has(const json_t *position, const char *name)
{
    return json_object_get(position, name) != NULL;
}

static bool needs_frame(const struct world *world, const char *pointer, struct fault *fault)
{
    return world->frame || fault_at(fault, FAULT_NOT_GEOREFERENCED, pointer,
                                    "This map is not placed on the Earth, so it has no %s. Give x, y and z, "
                                    "or add the map with %s.",
                                    pointer + 1, world->terrain ? "a crs" : "an anchor");
}

static struct vec2 project(const struct world *world, double lat_deg, double lon_deg)
{
    struct vec2 point = {INFINITY, INFINITY};
    if (fabs(lat_deg) <= 90)
        frame_from_geodetic(world->frame, &(struct geodetic){lat_deg, lon_deg}, 1, &point);
    return point;
}

static bool covers(const struct world *world, struct vec2 point)
{
    return isfinite(point.x) && isfinite(point.y) &&
           world_contains(world, (struct vec3){point.x, point.y, world->low.z});
}

/* Longitudes are taken round the middle, so that a map across the antimeridian reads 179.9 to -179.9. */
static void add_geographic_bounds(const struct world *world, struct bytes *words)
{
    struct vec2 low = vec3_xy(world->low), high = vec3_xy(world->high), points[4 * SIDE_STEPS + 1];
    const struct vec2 corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    points[0] = vec2_lerp(low, high, 0.5);
    for (int i = 0; i < 4 * SIDE_STEPS; i++)
        points[i + 1] = vec2_lerp(corners[i / SIDE_STEPS], corners[i / SIDE_STEPS + 1],
                                  (double)(i % SIDE_STEPS) / SIDE_STEPS);
    struct geodetic places[COUNT(points)];
    frame_to_geodetic(world->frame, points, COUNT(points), places);
    double south = 90, north = -90, west = 0, east = 0;
    for (size_t i = 0; i < COUNT(places); i++) {
        double offset = remainder(places[i].lon_deg - places[0].lon_deg, 360);
        south = fmin(south, places[i].lat_deg);
        north = fmax(north, places[i].lat_deg);
        west = fmin(west, offset);
        east = fmax(east, offset);
    }
    bytes_printf(words, " It lies within lat %.5f to %.5f and lon %.5f to %.5f.", south, north,
                 remainder(places[0].lon_deg + west, 360), remainder(places[0].lon_deg + east, 360));
}

static bool outside_map(const struct world *world, const json_t *position, struct fault *fault)
{
    struct bytes words = {0};
    if (has(position, "voxel")) {
        struct cell size = world->voxels->size;
        bytes_printf(&words, " Its voxels run from [0, 0, 0] to [%d, %d, %d].", size.x - 1, size.y - 1,
                     size.z - 1);
    } else {
        bytes_printf(&words, " Its bounds are x %.10g to %.10g, y %.10g to %.10g", world->low.x,
                     world->high.x, world->low.y, world->high.y);
        bytes_printf(&words, world->voxels ? ", z %.10g to %.10g." : ".", world->low.z, world->high.z);
    }
    if (has(position, "lat")) {
        add_geographic_bounds(world, &words);
        double lat = json_get_number(position, "lat", 0), lon = json_get_number(position, "lon", 0);
        if (!covers(world, project(world, lat, lon)) && covers(world, project(world, lon, lat)))
            bytes_add_text(&words, " With lat and lon swapped it would be on the map.");
    }
    fault_fill(fault, FAULT_OUTSIDE_MAP, "", "The position is outside the map.%s", words.data);
    bytes_clear(&words);
    return false;
}

static bool read_voxel(const struct world *world, const json_t *position, struct vec3 *out,
                       struct fault *fault)
{
    if (!world->voxels)
        return fault_at(fault, FAULT_INVALID_REQUEST, "/voxel",
                        "A terrain map has no voxels. Give x and y, or lat and lon, with a height.");
    if (json_object_size(position) > 1)
        return fault_set(fault, FAULT_INVALID_REQUEST, "A position with voxel takes no other field.");
    struct vec3 index = json_to_vec3(json_object_get(position, "voxel"));
    *out = voxel_map_centre(world->voxels, (struct cell){(int)index.x, (int)index.y, (int)index.z});
    return true;
}

bool place_from_json(const struct world *world, const json_t *position, struct vec2 *out, struct fault *fault)
{
    if (has(position, "voxel")) {
        struct vec3 centre = {0};
        bool read = read_voxel(world, position, &centre, fault);
        *out = vec3_xy(centre);
        return read;
    }
    int in_map = has(position, "x") + has(position, "y"),
        on_earth = has(position, "lat") + has(position, "lon");
    if (in_map + on_earth != 2 || in_map == 1)
        return fault_set(fault, FAULT_INVALID_REQUEST, "A position needs either x and y, or lat and lon%s.",
                         world->voxels ? ", or voxel" : "");
    if (in_map) {
        *out = (struct vec2){json_get_number(position, "x", 0), json_get_number(position, "y", 0)};
        return true;
    }
    if (!needs_frame(world, "/lat", fault))
        return false;
    *out = project(world, json_get_number(position, "lat", 0), json_get_number(position, "lon", 0));
    return (isfinite(out->x) && isfinite(out->y)) || outside_map(world, position, fault);
}

bool height_from_json(const struct world *world, const json_t *object, struct zone_height *out,
                      struct fault *fault)
{
    if (has(object, "z") + has(object, "agl") + has(object, "amsl") != 1)
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "Give exactly one height: z, agl (above ground) or amsl (above sea level).");
    if (has(object, "agl")) {
        *out = (struct zone_height){HEIGHT_AGL, json_get_number(object, "agl", 0)};
        return world->terrain || fault_at(fault, FAULT_INVALID_REQUEST, "/agl",
                                          "A voxel map has no ground to measure agl from. Give z.");
    }
    *out = (struct zone_height){HEIGHT_Z, json_get_number(object, has(object, "z") ? "z" : "amsl", 0)};
    if (has(object, "z") || world->terrain)
        return true;
    if (!needs_frame(world, "/amsl", fault))
        return false;
    out->height_m -= frame_zero_amsl_m(world->frame);
    return true;
}

static bool no_ground(struct vec3 point, struct fault *fault)
{
    fault_fill(fault, FAULT_NO_TERRAIN_DATA, "",
               "The elevation model has a void at x %.1f, y %.1f, so the ground there is unknown. Move the "
               "position, or use a model without that void.",
               point.x, point.y);
    fault_set_position(fault, point);
    return false;
}

/* It must be on known ground only if its height is measured from there. */
static bool read_point(const struct world *world, const json_t *position, struct vec3 *out,
                       struct fault *fault)
{
    if (has(position, "voxel"))
        return read_voxel(world, position, out, fault);
    struct vec2 place;
    struct zone_height height;
    if (!place_from_json(world, position, &place, fault) ||
        !height_from_json(world, position, &height, fault))
        return false;
    *out = (struct vec3){place.x, place.y, height.height_m};
    if (height.reference != HEIGHT_AGL)
        return true;
    if (!covers(world, place))
        return outside_map(world, position, fault);
    double ground_m = terrain_ground(world->terrain, place);
    if (isnan(ground_m))
        return no_ground(*out, fault);
    out->z += ground_m;
    return true;
}

bool position_from_json(const struct world *world, const json_t *position, struct vec3 *out,
                        struct fault *fault)
{
    if (!read_point(world, position, out, fault))
        return false;
    if (!world_contains(world, *out))
        return outside_map(world, position, fault);
    return !world->terrain || !isnan(terrain_ground(world->terrain, vec3_xy(*out))) || no_ground(*out, fault);
}

/* A result's waypoint gives its place and height in several ways at once, which must still agree. */
static bool read_waypoint(const struct world *world, const json_t *position, struct vec3 *out,
                          struct fault *fault)
{
    if (json_object_size(position) <= 3 || !has(position, "x") || !has(position, "y") || !has(position, "z"))
        return read_point(world, position, out, fault);
    *out = (struct vec3){json_get_number(position, "x", 0), json_get_number(position, "y", 0),
                         json_get_number(position, "z", 0)};
    json_t *expected = position_to_json(world, *out), *value;
    const char *name, *odd = NULL;
    json_object_foreach ((json_t *)position, name, value) {
        double tolerance = strcmp(name, "lat") == 0 || strcmp(name, "lon") == 0 ? 1e-7 : 0.01;
        if (!(fabs(json_number_value(value) - json_get_number(expected, name, NAN)) <= tolerance))
            odd = name;
    }
    json_decref(expected);
    return !odd || fault_set(fault, FAULT_INVALID_REQUEST,
                             "The waypoint's %s does not agree with its x, y and z on this map. Give its "
                             "place and its height in one way each.",
                             odd);
}

bool path_from_json(const struct world *world, const json_t *positions, struct path *out, struct fault *fault)
{
    for (size_t i = 0; i < json_array_size(positions); i++) {
        struct vec3 point;
        if (!read_waypoint(world, json_array_get(positions, i), &point, fault)) {
            fault_nest(fault, "/%zu", i);
            return false;
        }
        PUSH(out, point);
    }
    return true;
}

json_t *position_to_json(const struct world *world, struct vec3 point)
{
    json_t *object = json_object();
    json_object_set_new_nocheck(object, "x", json_of_number(point.x));
    json_object_set_new_nocheck(object, "y", json_of_number(point.y));
    json_object_set_new_nocheck(object, "z", json_of_number(point.z));
    if (world && world->terrain)
        json_object_set_new_nocheck(
            object, "agl", json_of_rounded(point.z - terrain_ground(world->terrain, vec3_xy(point)), 4));
    if (!world || !world->frame)
        return object;
    if (world->voxels)
        json_object_set_new_nocheck(object, "amsl",
                                    json_of_number(point.z + frame_zero_amsl_m(world->frame)));
    struct geodetic place;
    frame_to_geodetic(world->frame, &(struct vec2){point.x, point.y}, 1, &place);
    json_object_set_new_nocheck(object, "lat", json_of_rounded(place.lat_deg, 12));
    json_object_set_new_nocheck(object, "lon", json_of_rounded(place.lon_deg, 12));
    return object;
}

json_t *path_to_json(const struct world *world, const struct path *path)
{
    json_t *array = json_array();
    for (size_t i = 0; i < path->count; i++)
        json_array_append_new(array, position_to_json(world, path->items[i]));
    return array;
}
