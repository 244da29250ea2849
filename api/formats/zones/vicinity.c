#include "api/formats/zones/vicinity.h"

#include "models/base/memory.h"

#define SHORTEST_DEGREE_M 110000 /* of latitude */

enum { SIDE_STEPS = 32 };

static const struct degree_box empty_box = {INFINITY, INFINITY, -INFINITY, -INFINITY};

/* A path's edges go the short way round the Earth, but for one from -180 to 180. */
static void add_to_path(struct degree_box *box, double *last_lon_deg, struct geodetic place)
{
    double step_deg = place.lon_deg - *last_lon_deg;
    if (fabs(step_deg) > 180 && fabs(step_deg) < 360)
        place.lon_deg = *last_lon_deg + remainder(step_deg, 360);
    *last_lon_deg = place.lon_deg;
    *box = (struct degree_box){fmin(box->west, place.lon_deg), fmin(box->south, place.lat_deg),
                               fmax(box->east, place.lon_deg), fmax(box->north, place.lat_deg)};
}

struct degree_box degree_box_grown(struct degree_box box, double reach_m)
{
    double reach_deg = reach_m / SHORTEST_DEGREE_M;
    double poleward_deg = lesser(greater(fabs(box.south), fabs(box.north)) + reach_deg, 90);
    double aside_deg = lesser(reach_deg / cos(poleward_deg * M_PI / 180), 180);
    return (struct degree_box){box.west - aside_deg, box.south - reach_deg, box.east + aside_deg,
                               box.north + reach_deg};
}

struct degree_box degree_box_of_map(const struct world *world)
{
    struct vec2 low = vec3_xy(world->low), high = vec3_xy(world->high), points[4 * SIDE_STEPS];
    const struct vec2 corners[] = {low, {high.x, low.y}, high, {low.x, high.y}, low};
    for (size_t i = 0; i < COUNT(points); i++)
        points[i] = vec2_lerp(corners[i / SIDE_STEPS], corners[i / SIDE_STEPS + 1],
                              (double)(i % SIDE_STEPS) / SIDE_STEPS);
    struct geodetic places[COUNT(points)];
    frame_to_geodetic(world->frame, points, COUNT(points), places);
    struct degree_box box = empty_box;
    double first_deg = places[0].lon_deg;
    for (size_t i = 0; i < COUNT(places); i++) {
        places[i].lon_deg = first_deg + remainder(places[i].lon_deg - first_deg, 360);
        add_to_path(&box, &(double){NAN}, places[i]);
    }
    /* Only a map round a pole spans half of all longitudes. */
    if (!(box.east - box.west < 180))
        box = (struct degree_box){-180, box.north > 0 ? box.south : -90, 180, box.north > 0 ? 90 : box.north};
    return box;
}

static void add_coordinates(struct degree_box *box, double *last_lon_deg, const json_t *coordinates)
{
    if (json_is_number(json_array_get(coordinates, 0)))
        add_to_path(box, last_lon_deg,
                    (struct geodetic){json_number_value(json_array_get(coordinates, 1)),
                                      json_number_value(json_array_get(coordinates, 0))});
    else
        for (size_t i = 0; i < json_array_size(coordinates); i++)
            add_coordinates(box, last_lon_deg, json_array_get(coordinates, i));
}

struct degree_box degree_box_of_coordinates(const json_t *coordinates)
{
    struct degree_box box = empty_box;
    add_coordinates(&box, &(double){NAN}, coordinates);
    return box;
}

bool degree_box_is_on_earth(struct degree_box box)
{
    return box.south >= -90 && box.north <= 90 && box.west >= -540 && box.east <= 540;
}

bool degree_boxes_meet(struct degree_box a, struct degree_box b)
{
    double apart_deg = fabs(remainder((a.west + a.east - b.west - b.east) / 2, 360));
    return a.south <= b.north && b.south <= a.north && apart_deg <= (a.east - a.west + b.east - b.west) / 2;
}
