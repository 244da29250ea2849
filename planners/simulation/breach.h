/* Judges a flown track by the rules of its mission: where it went that the mission forbids, for how long and
 * how far. A breach does not end the flight. `radius` and `margin` are the room that a mission leaves for
 * tracking error, so using them is no breach. */
#pragma once

#include "models/route/route.h"

struct breach {
    const char *rule; /* as in a check's violations */
    int index;        /* of the zone or radar; otherwise -1 */
    double amount;    /* the greatest, in the rule's unit */
    double time_s;    /* of that */
    struct vec3 position;
    double duration_s; /* of all steps that broke the rule */
};

/* One for each rule, zone or radar that was broken, in the order of their beginnings. */
struct breaches {
    struct breach *items;
    size_t count, capacity;
};

struct flown_step {
    struct vec3 from, to;
    double time_s, length_m; /* of the flight, at the step's end */
    bool may_be_low;         /* in a take-off or landing */
};

enum breach_rule {
    BREACH_MIN_AGL,
    BREACH_MAX_AGL,
    BREACH_MAX_AMSL,
    BREACH_MAX_LENGTH,
    BREACH_MAX_DURATION,
    BREACH_NO_TERRAIN_DATA,
    BREACH_RULE_COUNT
};

struct watched_rule {
    const char *name;
    int index;
    size_t found_after; /* one more than its place among the breaches, or 0 */
    double due_m;       /* the flown length at which a zone or radar can next be reached */
};

struct breach_judge {
    const struct world *world;
    const struct mission *mission;
    struct breaches *found;
    struct watched_rule rules[BREACH_RULE_COUNT], *volumes; /* the zones, and then the radars */
    double first_due_m, unknown_m;
};

/* world is NULL in empty space, and mission is NULL for waypoints that have none. */
struct breach_judge breach_judge_for(const struct world *world, const struct mission *mission,
                                     struct breaches *found);
void breach_judge_step(struct breach_judge *judge, const struct flown_step *step);
void breach_judge_close(struct breach_judge *judge);
