/* A leg is first cut, seen from above, into the stretches that are on the wrong side of the outline or too
 * near it. Heights are then judged stretch by stretch. */
#include "models/world/airspace/zone.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "models/base/memory.h"
#include "models/world/airspace/outline.h"
#include "models/world/airspace/rings.h"

/* Even with no margin, a crossing must leave a stretch that rounding cannot lose. */
#define LEAST_REACH_M 1e-7

bool zone_finish(struct zone *zone, struct fault *fault)
{
    struct vec2 reach = {zone->radius_m, zone->radius_m};
    zone->low = vec2_sub(zone->centre, reach);
    zone->high = vec2_add(zone->centre, reach);
    if (!zone->ring_count)
        return true;
    zone->low = (struct vec2){INFINITY, INFINITY};
    zone->high = (struct vec2){-INFINITY, -INFINITY};
    for (const struct ring *ring = zone->rings; ring < zone->rings + zone->ring_count; ring++) {
        for (const struct vec2 *corner = ring->corners; corner < ring->corners + ring->count; corner++) {
            zone->low = (struct vec2){lesser(zone->low.x, corner->x), lesser(zone->low.y, corner->y)};
            zone->high = (struct vec2){greater(zone->high.x, corner->x), greater(zone->high.y, corner->y)};
        }
    }
    if (!rings_check(zone->rings, zone->ring_count, fault))
        return false;
    zone->outline = outline_new(zone->rings, zone->ring_count);
    return true;
}

bool zone_repair(struct zone *zone, struct fault *fault)
{
    return rings_repair(zone, fault) && zone_finish(zone, fault);
}

void zone_clear(struct zone *zone)
{
    for (size_t i = 0; i < zone->ring_count; i++)
        free(zone->rings[i].corners);
    free(zone->rings);
    free(zone->name);
    outline_free(zone->outline);
    *zone = (struct zone){0};
}

struct zone_label zone_label(const struct zone *zone, size_t index)
{
    struct zone_label label;
    if (!zone->name || !*zone->name) {
        snprintf(label.text, sizeof label.text, "%zu", index + 1);
        return label;
    }
    /* A long name is cut between characters. */
    int size = (int)strnlen(zone->name, sizeof label.text - sizeof "\"...\"");
    while (size > 0 && (zone->name[size] & 0xC0) == 0x80)
        size--;
    snprintf(label.text, sizeof label.text, "\"%.*s%s\"", size, zone->name, zone->name[size] ? "..." : "");
    for (char *at = label.text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return label;
}

double zone_distance(const struct zone *zone, struct vec2 point)
{
    if (!zone->outline)
        return vec2_distance(point, zone->centre) - zone->radius_m;
    double distance_m = outline_distance(zone->outline, point);
    return outline_winding(zone->outline, point) > 0 ? -distance_m : distance_m;
}

struct leg_test {
    const struct zone *zone;
    const struct world *world;
    struct vec3 a, b;
    double vertical_m;
    struct leg_span broken;
};

static void mark(struct leg_test *test, struct leg_span span)
{
    if (span.from <= span.to)
        test->broken =
            (struct leg_span){lesser(test->broken.from, span.from), greater(test->broken.to, span.to)};
}

static double height_or(struct zone_height height, enum height_reference reference, double otherwise)
{
    return height.reference == reference ? height.height_m : otherwise;
}

static bool has_agl(const struct zone *zone)
{
    return zone->floor.reference == HEIGHT_AGL || zone->ceiling.reference == HEIGHT_AGL;
}

/* Seen from above, this stretch is on the wrong side. */
static void judge_stretch(struct leg_test *test, struct leg_span span)
{
    const struct zone *zone = test->zone;
    if (zone->keep_in) {
        mark(test, span);
        return;
    }
    double reach_m = test->vertical_m - VERIFY_SLACK;
    span = span_between(span, test->a.z, test->b.z, height_or(zone->floor, HEIGHT_Z, -INFINITY) - reach_m,
                        height_or(zone->ceiling, HEIGHT_Z, INFINITY) + reach_m);
    struct leg_heights heights;
    if (span.from <= span.to && has_agl(zone) &&
        terrain_leg_heights(test->world->terrain, vec3_lerp(test->a, test->b, span.from),
                            vec3_lerp(test->a, test->b, span.to), &heights) &&
        (heights.most_m < height_or(zone->floor, HEIGHT_AGL, -INFINITY) - reach_m ||
         heights.least_m > height_or(zone->ceiling, HEIGHT_AGL, INFINITY) + reach_m))
        return;
    mark(test, span);
}

static void judge_kept_heights(struct leg_test *test)
{
    const struct zone *zone = test->zone;
    double reach_m = test->vertical_m - VERIFY_SLACK;
    struct leg_span leg = {0, 1};
    if (zone->floor.reference == HEIGHT_Z)
        mark(test, span_between(leg, test->a.z, test->b.z, -INFINITY, zone->floor.height_m + reach_m));
    if (zone->ceiling.reference == HEIGHT_Z)
        mark(test, span_between(leg, test->a.z, test->b.z, zone->ceiling.height_m - reach_m, INFINITY));
    if (!has_agl(zone))
        return;
    struct leg_heights heights;
    bool known = terrain_leg_heights(test->world->terrain, test->a, test->b, &heights);
    if (!known || heights.least_m < height_or(zone->floor, HEIGHT_AGL, -INFINITY) + reach_m)
        mark(test, (struct leg_span){heights.least_at, heights.least_at});
    if (known && heights.most_m > height_or(zone->ceiling, HEIGHT_AGL, INFINITY) - reach_m)
        mark(test, (struct leg_span){heights.most_at, heights.most_at});
}

static void judge_circle(struct leg_test *test, double reach_m)
{
    const struct zone *zone = test->zone;
    struct leg_span inside = span_in_circle(vec3_xy(test->a), vec3_xy(test->b), zone->centre,
                                            zone->radius_m + (zone->keep_in ? -reach_m : reach_m));
    if (!zone->keep_in) {
        judge_stretch(test, inside);
    } else if (inside.from > inside.to) {
        mark(test, (struct leg_span){0, 1});
    } else {
        if (inside.from > 0)
            mark(test, (struct leg_span){0, inside.from});
        if (inside.to < 1)
            mark(test, (struct leg_span){inside.to, 1});
    }
}

static int by_start(const void *left, const void *right)
{
    double a = ((const struct leg_span *)left)->from, b = ((const struct leg_span *)right)->from;
    return (a > b) - (a < b);
}

/* No edge is near, so one point speaks for the whole gap. */
static void judge_gap(struct leg_test *test, struct leg_span gap)
{
    struct vec2 middle = vec3_xy(vec3_lerp(test->a, test->b, (gap.from + gap.to) / 2));
    if (gap.from < gap.to && (outline_winding(test->zone->outline, middle) > 0) != test->zone->keep_in)
        judge_stretch(test, gap);
}

static void judge_polygon(struct leg_test *test, double reach_m)
{
    struct leg_spans near = {0};
    outline_near(test->zone->outline, vec3_xy(test->a), vec3_xy(test->b), greater(reach_m, LEAST_REACH_M),
                 &near);
    if (near.count)
        qsort(near.items, near.count, sizeof *near.items, by_start);
    double reached = 0;
    for (size_t i = 0; i < near.count; i++) {
        judge_gap(test, (struct leg_span){reached, near.items[i].from});
        judge_stretch(test, (struct leg_span){greater(reached, near.items[i].from), near.items[i].to});
        reached = greater(reached, near.items[i].to);
    }
    judge_gap(test, (struct leg_span){reached, 1});
    free(near.items);
}

bool zone_leg_clear(const struct zone *zone, const struct world *world, struct vec3 a, struct vec3 b,
                    double sideways_m, double vertical_m, struct zone_breach *breach)
{
    if (!zone->keep_in &&
        (lesser(a.x, b.x) > zone->high.x + sideways_m || greater(a.x, b.x) < zone->low.x - sideways_m ||
         lesser(a.y, b.y) > zone->high.y + sideways_m || greater(a.y, b.y) < zone->low.y - sideways_m))
        return true;
    struct leg_test test = {zone, world, a, b, vertical_m, {INFINITY, -INFINITY}};
    (zone->outline ? judge_polygon : judge_circle)(&test, sideways_m - VERIFY_SLACK);
    if (zone->keep_in)
        judge_kept_heights(&test);
    if (breach)
        *breach = (struct zone_breach){test.broken.from, test.broken.to};
    return test.broken.from > test.broken.to;
}
