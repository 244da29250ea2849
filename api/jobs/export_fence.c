/* Zones as a MAVLink fence, which has no heights and no holes, and whose keep-in shapes must all hold at
 * once. */
#include "api/jobs/export.h"
#include "models/base/memory.h"

/* An autopilot draws an edge straight in latitude and longitude. One that would bow more is halved. */
#define EDGE_BOW_M 0.24

enum { CORNERS_MAX = 255, HALVINGS_MAX = 8, PX4_FENCE_ITEMS = 64 };

struct fencing {
    const struct world *world;
    const struct mission *mission;
    const struct path *path;
    struct itinerary *out;
};

/* Whether the path keeps to its side of the shape at any height, with the room that it keeps from zones. */
static bool is_respected(const struct fencing *fencing, const struct zone *shape)
{
    struct zone_margin margin = mission_zone_margin(fencing->mission, fencing->world);
    for (const struct vec3 *a = fencing->path->items; a + 1 < fencing->path->items + fencing->path->count;
         a++)
        if (!zone_leg_clear(shape, fencing->world, a[0], a[1], margin.sideways_m, 0, NULL))
            return false;
    return true;
}

static bool ring_is_respected(const struct fencing *fencing, const struct ring *ring, bool keep_in)
{
    struct zone shape = {.keep_in = keep_in, .rings = NEW(struct ring, 1), .ring_count = 1};
    *shape.rings = (struct ring){memory_copy(ring->corners, ring->count, sizeof *ring->corners), ring->count};
    bool respected = zone_finish(&shape, &(struct fault){0}) && is_respected(fencing, &shape);
    zone_clear(&shape);
    return respected;
}

/* Adds the edge's start, and the corners that it needs before its end. */
static void add_edge(const struct fencing *fencing, int command, struct vec2 a, struct vec2 b, int halvings)
{
    struct geodetic from = export_round_place(fencing->world, a), to = export_round_place(fencing->world, b);
    struct geodetic halfway = {(from.lat_deg + to.lat_deg) / 2,
                               from.lon_deg + remainder(to.lon_deg - from.lon_deg, 360) / 2};
    struct vec2 drawn, along = vec2_sub(b, a);
    frame_from_geodetic(fencing->world->frame, &halfway, 1, &drawn);
    if (halvings < HALVINGS_MAX &&
        fabs(vec2_cross(along, vec2_sub(drawn, a))) > EDGE_BOW_M * vec2_length(along)) {
        add_edge(fencing, command, a, vec2_lerp(a, b, 0.5), halvings + 1);
        add_edge(fencing, command, vec2_lerp(a, b, 0.5), b, halvings + 1);
    } else {
        PUSH(&fencing->out->fence, (struct item){command, .frame = FRAME_AMSL, .place = from});
    }
}

static void add_ring(const struct fencing *fencing, size_t zone, const struct ring *ring, bool keep_in)
{
    struct items *fence = &fencing->out->fence;
    size_t first = fence->count;
    for (size_t i = 0; i < ring->count && fence->count - first <= CORNERS_MAX; i++)
        add_edge(fencing, keep_in ? COMMAND_FENCE_VERTEX_IN : COMMAND_FENCE_VERTEX_OUT, ring->corners[i],
                 ring->corners[(i + 1) % ring->count], 0);
    for (size_t i = first; i < fence->count; i++)
        fence->items[i].params[0] = (double)(fence->count - first);
    if (fence->count - first > CORNERS_MAX) {
        fence->count = first;
        notes_add(
            &fencing->out->notes,
            "Zone %zu is left out of the fence, wholly or in part: a fence polygon has at most %d corners.",
            zone, CORNERS_MAX);
    }
}

static void note_left_out(const struct fencing *fencing, size_t zone)
{
    notes_add(
        &fencing->out->notes,
        "Zone %zu is left out of the fence, wholly or in part: the route passes over, under or within its "
        "outline, and a fence has no heights or holes.",
        zone);
}

static void add_polygons(const struct fencing *fencing, size_t index)
{
    const struct zone *zone = &fencing->mission->zones[index];
    bool shell_is_in = false, has_any = false;
    for (const struct ring *ring = zone->rings; ring < zone->rings + zone->ring_count; ring++) {
        if (ring->is_hole && !(zone->keep_in && shell_is_in))
            continue;
        bool keep_in = zone->keep_in && !ring->is_hole, respected = ring_is_respected(fencing, ring, keep_in);
        if (!ring->is_hole)
            shell_is_in = respected;
        if (respected)
            add_ring(fencing, index, ring, keep_in);
        else if (!keep_in) /* The parts of a keep-in zone that the route is not in do not matter. */
            note_left_out(fencing, index);
        has_any |= respected;
    }
    if (!has_any)
        note_left_out(fencing, index);
}

static void add_circle(const struct fencing *fencing, size_t index)
{
    struct zone flat = fencing->mission->zones[index];
    flat.floor.reference = flat.ceiling.reference = HEIGHT_NONE;
    if (is_respected(fencing, &flat))
        PUSH(&fencing->out->fence,
             (struct item){flat.keep_in ? COMMAND_FENCE_CIRCLE_IN : COMMAND_FENCE_CIRCLE_OUT,
                           .frame = FRAME_AMSL, .params = {greater(round(flat.radius_m * 100) / 100, 0.01)},
                           .place = export_round_place(fencing->world, flat.centre)});
    else
        note_left_out(fencing, index);
}

void export_fence(const struct world *world, const struct mission *mission, const struct path *path,
                  struct itinerary *out)
{
    struct fencing fencing = {world, mission, path, out};
    for (size_t i = 0; i < mission->zone_count; i++) {
        const struct zone *zone = &mission->zones[i];
        (zone->ring_count ? add_polygons : add_circle)(&fencing, i);
        if (zone->keep_in && (zone->floor.reference || zone->ceiling.reference))
            notes_add(&out->notes,
                      "The fence has no heights, so it does not hold the floor or ceiling of zone %zu.", i);
    }
    if (out->autopilot == AUTOPILOT_PX4 && out->fence.count > PX4_FENCE_ITEMS)
        notes_add(&out->notes, "The fence has %zu items, and PX4 usually holds %d.", out->fence.count,
                  PX4_FENCE_ITEMS);
}
