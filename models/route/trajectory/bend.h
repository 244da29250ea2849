/* How a trajectory gets from one leg to a later one: it leaves the leg, passes exactly through the waypoints
 * between on the curve of least snap, and joins the later leg at the speed that it had. Flying a bend slower
 * does not change its shape, so the shape is judged once, and the speed may be lowered afterwards. */
#pragma once

#include <stddef.h>

#include "models/route/trajectory/piece.h"

struct bend {
    size_t first, last;       /* its waypoints */
    double before_m, after_m; /* of the legs at its ends */
    double speed_mps;         /* at both ends */
    /* As flown with 1 m/s at the ends: one more than it has waypoints, or none for a stop. Free them. */
    struct piece *pieces;
    size_t piece_count;
};

/* Neighbouring waypoints differ. */
struct bend_setting {
    const struct vec3 *points;
    struct rates limits;
    struct room room;
};

/* The quickest bend at one inner waypoint that the room holds, or else a stop. */
struct bend bend_at(const struct bend_setting *setting, size_t waypoint);
/* One bend in place of a run of single ones, as on a finely drawn curve. False unless it is quicker than they
 * are and the room holds it. */
bool bend_over(const struct bend_setting *setting, const struct bend *run, size_t count, struct bend *whole);
/* What is left of the leg between two bends. */
double bend_gap_m(const struct vec3 *points, const struct bend *bend, const struct bend *next);

static inline struct vec3 leg_direction(const struct vec3 *from)
{
    return vec3_scale(vec3_sub(from[1], from[0]), 1 / vec3_distance(from[0], from[1]));
}
