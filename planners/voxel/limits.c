#include "planners/voxel/limits.h"

#include "models/base/bytes.h"
#include "models/base/memory.h"

enum rule { MAX_TURN, MAX_CLIMB, MAX_DESCENT, MIN_LEG, MAX_LENGTH, MAX_DURATION, MAX_WAYPOINTS, NOT_A_LIMIT };

static const char *const rule_names[] = {"max_turn",   "max_climb",    "max_descent",  "min_leg",
                                         "max_length", "max_duration", "max_waypoints"};

void limits_fit(const struct scene *scene, const struct path *stops, struct path *path)
{
    (void)scene, (void)stops, (void)path;
}

static enum rule rule_named(const char *name)
{
    enum rule rule = 0;
    while (rule < NOT_A_LIMIT && strcmp(rule_names[rule], name) != 0)
        rule++;
    return rule;
}

static bool breaks(unsigned rules, enum rule rule)
{
    return rules >> rule & 1;
}

bool shortfall_note(struct shortfall *best, const struct scene *scene, const struct route *route,
                    const struct violations *found)
{
    struct shortfall this = {0, found->items[0], route->length_m, route->duration_s, route->waypoints.count};
    for (size_t i = 0; i < found->count; i++)
        this.rules |= 1U << rule_named(found->items[i].rule);
    if (!best->rules || __builtin_popcount(this.rules) < __builtin_popcount(best->rules) ||
        (this.rules == best->rules && breaks(this.rules, MAX_DURATION) && this.duration_s < best->duration_s))
        *best = this;
    bool slowed_by_height = route->duration_s > 1.0001 * route->length_m / scene->mission.vehicle.speed_mps;
    return breaks(this.rules, MAX_CLIMB) || breaks(this.rules, MAX_DESCENT) ||
           (breaks(this.rules, MAX_DURATION) && slowed_by_height);
}

static void add_limit(struct bytes *text, const struct shortfall *best, const struct mission *mission,
                      enum rule rule)
{
    const struct vehicle *vehicle = &mission->vehicle;
    const struct limits *limits = &mission->limits;
    double values[] = {vehicle->max_turn_deg,        vehicle->max_climb_deg, vehicle->max_descent_deg,
                       vehicle->min_leg_m,           limits->max_length_m,   limits->max_duration_s,
                       (double)limits->max_waypoints};
    static const char *const units[] = {" degrees", " degrees", " degrees", " m", " m", " s", ""};
    bytes_printf(text, "%s%s of %g%s", text->size ? " and " : "", rule_names[rule], values[rule],
                 units[rule]);
    if (rule >= MAX_LENGTH) {
        double reached[] = {best->length_m, best->duration_s, (double)best->waypoints};
        bytes_printf(text, " (the best route found takes %.6g%s)", reached[rule - MAX_LENGTH], units[rule]);
    }
}

void shortfall_explain(const struct shortfall *best, const struct scene *scene, struct fault *fault)
{
    if (watch_cancelled(scene->watch)) {
        watch_check(scene->watch, fault);
        return;
    }
    if (breaks(best->rules, NOT_A_LIMIT)) {
        fault_fill(fault, FAULT_INTERNAL, "", "The planned route breaks the rule %s, and was withheld.",
                   best->first.rule);
        return;
    }
    struct bytes limits = {0}, names = {0};
    for (enum rule rule = 0; rule < NOT_A_LIMIT; rule++)
        if (breaks(best->rules, rule)) {
            add_limit(&limits, best, &scene->mission, rule);
            bytes_printf(&names, "%s%s", names.size ? "," : "", rule_names[rule]);
        }
    /* The grid path is the shortest there is. For the other limits the search is not exhaustive. */
    bool proved = best->rules == 1U << MAX_LENGTH;
    enum rule first = (enum rule)__builtin_ctz(best->rules);
    fault_fill(fault, proved ? FAULT_NO_ROUTE : FAULT_NOT_FOUND_IN_TIME, "",
               "A clear route exists, but none %s within %s. Relax %s.", proved ? "stays" : "was found",
               limits.data, best->rules == 1U << first ? "that limit" : "one of these limits");
    fault_nest(fault, "/%s/%s", first < MAX_LENGTH ? "vehicle" : "limits", rule_names[first]);
    fault_set_cause(fault, names.data);
    fault_set_position(fault, best->first.position);
    bytes_clear(&limits);
    bytes_clear(&names);
}
