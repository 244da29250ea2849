#include <string.h>

#include "api/formats/json.h"
#include "api/formats/schema.h"
#include "api/jobs/check_file.h"
#include "models/base/memory.h"

enum { MOST_ZONES = 1000, MOST_CORNERS = 200000, MOST_HALVINGS = 10 };

/* A GeoJSON edge is straight in longitude and latitude. One that bows further than this gets more corners. */
#define EDGE_BOW_M 0.25

static const char *const terms[] = {"floor", "ceiling", "keep", "frame"};

struct corners {
    struct vec2 *items;
    size_t count, capacity;
};

struct zone_reader {
    const struct world *world;
    size_t corner_count;
    struct fault *fault;
    struct vec2 low, high; /* round the present zone's corners, as they are written */
};

/* Where a term stands: beside the geometry, in the properties, or in the geometry. */
static const json_t *term_of(const json_t *zone, const char *name)
{
    const json_t *holders[] = {zone, json_object_get(zone, "properties"), json_object_get(zone, "geometry")};
    for (size_t i = 0; i < COUNT(holders); i++)
        if (json_object_get(holders[i], name))
            return json_object_get(holders[i], name);
    return NULL;
}

/* A file's or a collection's terms go to each zone that has none of its own. A circle has no frame. */
static void inherit_terms(json_t *zone, const json_t *entry)
{
    for (size_t i = 0; i < COUNT(terms); i++)
        if (json_object_get(entry, terms[i]) && !term_of(zone, terms[i]) &&
            !(json_object_get(zone, "center") && strcmp(terms[i], "frame") == 0))
            json_object_set_new(zone, terms[i], json_deep_copy(json_object_get(entry, terms[i])));
}

static void add_features(const json_t *collection, json_t *flat)
{
    const json_t *features = json_object_get(collection, "features");
    for (size_t i = 0; i < json_array_size(features); i++) {
        inherit_terms(json_array_get(features, i), collection);
        json_array_append(flat, json_array_get(features, i));
    }
}

static bool add_zones_of_file(const json_t *entry, json_t *flat, struct fault *fault)
{
    json_t *zones = zones_from_file(json_object_get(entry, "file"), fault);
    bool valid = zones != NULL;
    for (size_t i = 0; valid && i < json_array_size(zones); i++) {
        json_t *zone = json_array_get(zones, i);
        inherit_terms(zone, entry);
        valid = schema_check("Zone", zone, fault);
        if (!valid)
            fault_fill(fault, fault->code, "", "In zone %zu of the file: %s", i + 1, fault->detail);
        json_array_append(flat, zone);
    }
    json_decref(zones);
    return valid;
}

static bool flatten(json_t *zones, struct fault *fault)
{
    json_t *flat = json_array();
    bool valid = true;
    for (size_t i = 0; valid && i < json_array_size(zones); i++) {
        json_t *entry = json_array_get(zones, i);
        if (json_object_get(entry, "features"))
            add_features(entry, flat);
        else if (!json_object_get(entry, "file"))
            json_array_append(flat, entry);
        else if (!(valid = add_zones_of_file(entry, flat, fault)))
            fault_nest(fault, "/zones/%zu/file", i);
    }
    if (valid && json_array_size(flat) > MOST_ZONES)
        valid = fault_at(fault, FAULT_TOO_LARGE, "/zones", "There are %zu zones; a job takes at most %d.",
                         json_array_size(flat), MOST_ZONES);
    json_array_clear(zones);
    json_array_extend(zones, flat);
    json_decref(flat);
    return valid;
}

static struct vec2 pair_of(const json_t *ring, size_t index)
{
    const json_t *pair = json_array_get(ring, index % json_array_size(ring));
    return (struct vec2){json_number_value(json_array_get(pair, 0)),
                         json_number_value(json_array_get(pair, 1))};
}

static struct vec2 project(const struct world *world, struct vec2 lon_lat)
{
    struct vec2 point = {INFINITY, INFINITY};
    if (fabs(lon_lat.y) <= 90 && fabs(lon_lat.x) <= 540)
        frame_from_geodetic(world->frame, &(struct geodetic){lon_lat.y, remainder(lon_lat.x, 360)}, 1,
                            &point);
    return point;
}

/* Adds the corners strictly between two that are given both as lon, lat and as x, y. */
static void follow_edge(const struct world *world, const struct vec2 lon_lat[2], const struct vec2 ends[2],
                        int halvings, struct corners *corners)
{
    /* An edge under 100 m bows by less than a centimetre, up to 88 degrees of latitude. */
    if (halvings == MOST_HALVINGS || !(vec2_distance(ends[0], ends[1]) > 100) ||
        corners->count > MOST_CORNERS)
        return;
    struct vec2 half = vec2_lerp(lon_lat[0], lon_lat[1], 0.5), middle = project(world, half);
    struct vec2 along = vec2_sub(ends[1], ends[0]);
    if (!(fabs(vec2_cross(along, vec2_sub(middle, ends[0]))) > EDGE_BOW_M * vec2_length(along)))
        return;
    follow_edge(world, (struct vec2[]){lon_lat[0], half}, (struct vec2[]){ends[0], middle}, halvings + 1,
                corners);
    PUSH(corners, middle);
    follow_edge(world, (struct vec2[]){half, lon_lat[1]}, (struct vec2[]){middle, ends[1]}, halvings + 1,
                corners);
}

static bool read_ring(struct zone_reader *reader, const json_t *pairs, bool on_earth, struct ring *ring)
{
    struct corners corners = {0};
    bool placed = true;
    struct vec2 end = on_earth ? project(reader->world, pair_of(pairs, 0)) : pair_of(pairs, 0);
    for (size_t i = 0; placed && i < json_array_size(pairs); i++) {
        struct vec2 given[] = {pair_of(pairs, i), pair_of(pairs, i + 1)}, start = end;
        reader->low = (struct vec2){lesser(reader->low.x, given[0].x), lesser(reader->low.y, given[0].y)};
        reader->high =
            (struct vec2){greater(reader->high.x, given[0].x), greater(reader->high.y, given[0].y)};
        if (given[0].x == given[1].x && given[0].y == given[1].y)
            continue;
        end = on_earth ? project(reader->world, given[1]) : given[1];
        placed = isfinite(start.x + start.y + end.x + end.y);
        PUSH(&corners, start);
        given[1].x = given[0].x + remainder(given[1].x - given[0].x, 360);
        if (on_earth && placed)
            follow_edge(reader->world, given, (struct vec2[]){start, end}, 0, &corners);
    }
    ring->corners = corners.items;
    ring->count = corners.count;
    reader->corner_count += corners.count;
    if (!placed)
        return fault_set(reader->fault, FAULT_INVALID_REQUEST,
                         "A corner of the zone cannot be placed on this map. GeoJSON corners are [lon, lat]; "
                         "for the map's own x and y add \"frame\": \"map\".");
    if (reader->corner_count > MOST_CORNERS)
        return fault_set(
            reader->fault, FAULT_TOO_LARGE,
            "The zones have more than %d corners in all. Simplify them, or leave out distant ones.",
            MOST_CORNERS);
    return true;
}

static bool reaches_map(const struct world *world, struct vec2 low, struct vec2 high)
{
    return low.x <= world->high.x && high.x >= world->low.x && low.y <= world->high.y &&
           high.y >= world->low.y;
}

/* A zone far from the map does no harm, unless it was meant to be on it. */
static bool check_placement(const struct world *world, const struct zone *zone, struct vec2 swapped,
                            struct fault *fault)
{
    if (reaches_map(world, zone->low, zone->high))
        return true;
    if (!world->frame)
        return fault_set(fault, FAULT_NOT_GEOREFERENCED,
                         "The zone lies wholly outside the map. This map is not placed on the Earth, so "
                         "zones are given in its x and y.");
    if (reaches_map(world, swapped, swapped))
        return fault_set(fault, FAULT_OUTSIDE_MAP,
                         "The zone lies wholly outside the map, but would be on it with latitude and "
                         "longitude swapped. GeoJSON corners are [lon, lat].");
    return true;
}

/* Near a map's origin, small metres pass for degrees, and the zone would miss the map or swallow it. Real
 * degrees there span far less than a cell's metres. */
static bool check_frame(const struct zone_reader *reader, const struct zone *zone)
{
    const struct world *world = reader->world;
    double cell_m = world->voxels ? world->voxels->resolution.x : world->terrain->cell_m.x;
    double widest = reaches_map(world, zone->low, zone->high) ? greater(cell_m, 1) : cell_m / 10;
    struct vec2 extent = vec2_sub(reader->high, reader->low);
    if (!reaches_map(world, reader->low, reader->high) || greater(extent.x, extent.y) < widest)
        return true;
    return fault_at(reader->fault, FAULT_INVALID_REQUEST, "/frame",
                    "The zone's corners could be the map's [x, y] as well as [lon, lat]. Add \"frame\": "
                    "\"map\" or \"frame\": \"wgs84\".");
}

static bool read_polygons(struct zone_reader *reader, json_t *object, struct zone *zone, struct vec2 *swapped)
{
    const struct world *world = reader->world;
    if (!term_of(object, "frame"))
        json_object_set_new(object, "frame", json_string(world->frame ? "wgs84" : "map"));
    const char *frame = json_string_value(term_of(object, "frame"));
    bool on_earth = !frame || strcmp(frame, "map") != 0;
    if (on_earth && !world->frame)
        return fault_at(
            reader->fault, FAULT_NOT_GEOREFERENCED, "/frame",
            "This map is not placed on the Earth, so a zone cannot be given in longitude and latitude.");
    const json_t *geometry =
        json_object_get(object, "geometry") ? json_object_get(object, "geometry") : object;
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    bool several = json_text_is(geometry, "type", "MultiPolygon");
    for (size_t part = 0; part < (several ? json_array_size(coordinates) : 1); part++) {
        const json_t *rings = several ? json_array_get(coordinates, part) : coordinates;
        zone->rings =
            memory_resize(zone->rings, zone->ring_count + json_array_size(rings), sizeof *zone->rings);
        for (size_t i = 0; i < json_array_size(rings); i++) {
            struct ring *ring = &zone->rings[zone->ring_count++];
            *ring = (struct ring){.is_hole = i > 0};
            if (!read_ring(reader, json_array_get(rings, i), on_earth, ring))
                return false;
        }
        const json_t *shell = json_array_get(rings, 0);
        struct vec2 within = vec2_lerp(pair_of(shell, 0), pair_of(shell, json_array_size(shell) / 2), 0.5);
        if (on_earth)
            *swapped = project(world, (struct vec2){within.y, within.x});
    }
    return true;
}

static bool read_circle(const struct zone_reader *reader, const json_t *object, struct zone *zone,
                        struct vec2 *swapped)
{
    const json_t *centre = json_object_get(object, "center");
    zone->radius_m = json_get_number(object, "radius", 0);
    if (!place_from_json(reader->world, centre, &zone->centre, reader->fault)) {
        fault_nest(reader->fault, "/center");
        return false;
    }
    if (json_object_get(centre, "lat"))
        *swapped = project(reader->world, (struct vec2){json_get_number(centre, "lat", 0),
                                                        json_get_number(centre, "lon", 0)});
    return true;
}

static bool read_bound(const struct zone_reader *reader, const json_t *object, const char *name,
                       struct zone_height *bound)
{
    const json_t *height = term_of(object, name);
    if (!json_is_object(height) || height_from_json(reader->world, height, bound, reader->fault))
        return true;
    fault_nest(reader->fault, json_object_get(object, name) ? "/%s" : "/properties/%s", name);
    return false;
}

/* Other properties are free, but a "Ceiling" that went unheeded would lift a limit. */
static bool check_spelling(json_t *properties, struct fault *fault)
{
    const char *name;
    json_t *value;
    json_object_foreach (properties, name, value) {
        for (size_t i = 0; i < COUNT(terms); i++)
            if (strcasecmp(name, terms[i]) == 0 && strcmp(name, terms[i]) != 0)
                return fault_at(fault, FAULT_INVALID_REQUEST, "/properties",
                                "The zone has a property %s. Spell it %s if it is meant to apply, and "
                                "otherwise rename it.",
                                name, terms[i]);
    }
    return true;
}

static bool read_zone(struct zone_reader *reader, json_t *object, struct zone *zone)
{
    const char *keep = json_string_value(term_of(object, "keep"));
    const char *name = json_string_value(term_of(object, "name"));
    zone->name = name ? text_copy(name) : NULL;
    zone->keep_in = keep && strcmp(keep, "in") == 0;
    if (!check_spelling(json_object_get(object, "properties"), reader->fault) ||
        !read_bound(reader, object, "floor", &zone->floor) ||
        !read_bound(reader, object, "ceiling", &zone->ceiling))
        return false;
    if (zone->floor.reference && zone->floor.reference == zone->ceiling.reference &&
        zone->floor.height_m >= zone->ceiling.height_m)
        return fault_set(reader->fault, FAULT_INVALID_REQUEST, "The zone's floor must be below its ceiling.");
    struct vec2 swapped = {INFINITY, INFINITY};
    bool is_assumed_on_earth = reader->world->frame && !term_of(object, "frame");
    reader->low = (struct vec2){INFINITY, INFINITY};
    reader->high = (struct vec2){-INFINITY, -INFINITY};
    bool read = json_object_get(object, "center") ? read_circle(reader, object, zone, &swapped)
                                                  : read_polygons(reader, object, zone, &swapped);
    return read && zone_finish(zone, reader->fault) && (!is_assumed_on_earth || check_frame(reader, zone)) &&
           check_placement(reader->world, zone, swapped, reader->fault);
}

bool zones_from_json(const struct world *world, json_t *request, struct mission *mission, struct fault *fault)
{
    json_t *zones = json_object_get(request, "zones");
    if (!json_array_size(zones))
        return true;
    if (!flatten(zones, fault))
        return false;
    struct zone_reader reader = {world, 0, fault};
    mission->zones = NEW(struct zone, json_array_size(zones));
    for (size_t i = 0; i < json_array_size(zones); i++) {
        if (!read_zone(&reader, json_array_get(zones, i), &mission->zones[mission->zone_count++])) {
            fault_nest(fault, "/zones/%zu", i);
            return false;
        }
    }
    return true;
}
