#include "models/route/mission.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct mission mission_defaults(enum world_kind kind)
{
    bool on_terrain = kind == WORLD_TERRAIN;
    return (struct mission){
        .vehicle = {.radius_m = 0.35,
                    .speed_mps = on_terrain ? 10 : 1,
                    .climb_rate_mps = 3,
                    .descent_rate_mps = 1.5,
                    .max_turn_deg = 180,
                    .max_climb_deg = 90,
                    .max_descent_deg = 90},
        .limits = {.min_agl_m = on_terrain ? 30 : 0,
                   .max_agl_m = on_terrain ? 120 : INFINITY,
                   .max_amsl_m = INFINITY,
                   .margin_m = on_terrain ? 10 : 0,
                   .max_length_m = INFINITY,
                   .max_duration_s = INFINITY,
                   .max_waypoints = 400},
    };
}

void mission_clear(struct mission *mission)
{
    for (size_t i = 0; i < mission->zone_count; i++)
        zone_clear(&mission->zones[i]);
    free(mission->zones);
    free(mission->radars);
    free(mission->stops);
    *mission = (struct mission){0};
}

bool mission_stop_blocked(const struct mission *mission, size_t stop, struct fault *fault, const char *reason,
                          ...)
{
    char words[sizeof fault->detail];
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(words, sizeof words, reason, arguments);
    va_end(arguments);
    size_t goal = mission->stop_count - 1 - mission->returns;
    if (stop == 0 || stop > goal) {
        fault_fill(fault, FAULT_START_BLOCKED, "/start", "The start %s", words);
    } else if (stop == goal) {
        fault_fill(fault, FAULT_GOAL_BLOCKED, "/goal", "The goal %s", words);
    } else {
        fault_fill(fault, FAULT_VIA_BLOCKED, "", "Via point %zu %s", stop - 1, words);
        fault_nest(fault, "/via/%zu", stop - 1);
    }
    fault_set_position(fault, mission->stops[stop]);
    return false;
}

struct zone_margin mission_zone_margin(const struct mission *mission, const struct world *world)
{
    if (world->terrain)
        return (struct zone_margin){mission->limits.margin_m, 0};
    return (struct zone_margin){mission->vehicle.radius_m, mission->vehicle.radius_m};
}

bool mission_zones_clear(const struct mission *mission, const struct world *world, struct vec3 a,
                         struct vec3 b)
{
    struct zone_margin margin = mission_zone_margin(mission, world);
    for (size_t i = 0; i < mission->zone_count; i++)
        if (!zone_leg_clear(&mission->zones[i], world, a, b, margin.sideways_m, margin.vertical_m, NULL))
            return false;
    return true;
}
