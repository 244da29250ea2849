/* How a trajectory gets from one leg to a later one: it leaves the leg, passes exactly through the waypoints
 * between on the curve of least snap, and joins the later leg at the speed that it had. Flying a bend slower
 * does not change its shape, so the shape is judged once, and the speed is chosen afterwards. */
#pragma once

#include <stddef.h>

#include "planners/trajectory/piece.h"

enum { BEND_MOST_WAYPOINTS = 12 };

struct bend {
    size_t first, last;       /* its waypoints */
    double before_m, after_m; /* of the legs at its ends; both are 0 for a stop */
    double speed_mps;         /* at both ends */
    double unit_duration_s;   /* at 1 m/s */
};

/* Neighbouring waypoints differ. */
struct legs {
    const struct vec3 *points;
    struct rates limits;
    struct room room;
};

/* The quickest bend at one inner waypoint that the room holds, or else a stop. */
struct bend bend_at(const struct legs *legs, size_t waypoint);
/* Makes one bend of this and the next, if that is quicker and the room holds it. */
bool bend_absorb(const struct legs *legs, struct bend *bend, const struct bend *next);
/* The pieces as flown at 1 m/s: one more than the bend has waypoints, or none for a stop. */
size_t bend_pieces(const struct vec3 *points, const struct bend *bend,
                   struct piece pieces[BEND_MOST_WAYPOINTS + 1]);
/* What is left of the leg between two bends. */
double bend_gap_m(const struct vec3 *points, const struct bend *bend, const struct bend *next);

static inline struct vec3 leg_direction(const struct vec3 *from)
{
    return vec3_scale(vec3_sub(from[1], from[0]), 1 / vec3_distance(from[0], from[1]));
}
