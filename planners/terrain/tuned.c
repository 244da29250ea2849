/* Routes start as cheapest paths at varied prices. A child inherits its mother's prices with some change,
 * takes from its father what is cheaper at those prices, and improves one stretch by local moves. Effort is
 * counted in work, not time, so that a seed always gives the same routes. */
#include "planners/terrain/recipes.h"

#include "models/base/memory.h"
#include "planners/terrain/feasibility.h"
#include "planners/terrain/variation.h"

enum { ROUGH_POINTS = 3000, FINE_POINTS = 24000, ROUGH_SEEDS = 4, SEED_LEGS = 6000 };
#define CHILD_WORK 1700.0
#define LEAST_LEGS_WALKED 20
#define SEED_WORK 250000.0
#define LEAST_HEIGHT_PRICE 1e-6
#define MOST_HEIGHT_PRICE 0.5
#define LEAST_EXPOSURE_PRICE 0.01
#define MOST_EXPOSURE_PRICE 1000.0

/* Work is shared out by the mission's length in cells, as about 1 for a thousand. */
static double effort(const struct airspace *airspace)
{
    /* Fine cells make each move dearer, but the route needs no more detail for them. */
    double cells = airspace->direct_m / greater(airspace->cell_m, sqrt(6 * airspace->cell_m));
    double by_size = cells < 400 ? greater(cells / 400, 0.15) : clamp(pow(cells / 1200, 0.8), 1, 4);
    return airspace->mission->radar_count ? by_size : by_size / 2; /* two objectives need less than three */
}

static double least_waypoint_price(const struct airspace *airspace, double height_price)
{
    double worth_m = airspace->waypoint_worth_m;
    return airspace->mission->radar_count ? worth_m * (0.02 + 2.5 * height_price)
                                          : worth_m * (1 + 100 * height_price);
}

static struct prices seed_prices(const struct airspace *airspace, size_t number, struct rng *rng)
{
    static const struct prices first[ROUGH_SEEDS] = {{8, 2e-3}, {0.05, 1e-5}, {20, 0.05}, {50, 1e-4}};
    struct prices prices = number < ROUGH_SEEDS ? first[number]
                                                : (struct prices){pow(10, rng_uniform(rng, -1, 2.3)),
                                                                  pow(10, rng_uniform(rng, -4.5, -0.7))};
    if (!airspace->mission->radar_count) {
        prices.exposure = 0;
        if (number % 3 == 1)
            prices.height = LEAST_HEIGHT_PRICE;
    }
    prices.waypoint = least_waypoint_price(airspace, prices.height);
    return prices;
}

static size_t seed_count(const struct recipe_context *context)
{
    if (context->airspace.is_straight)
        return ROUGH_SEEDS;
    return ROUGH_SEEDS + (size_t)(2.2 * sqrt(context->settings->evolution.generations));
}

/* Whatever a route has too much of becomes dearer for its children, and cheaper again once it has not. */
static struct prices answer_overrun(const struct airspace *airspace, struct prices prices,
                                    const struct costs *total, size_t count)
{
    struct overrun overrun = airspace_overrun(airspace, total, count);
    if (overrun.length > 0 || overrun.duration > 0) {
        prices.height /= 3;
        prices.exposure /= 3;
    }
    prices.second = overrun.duration > 0 ? clamp(3 * prices.second, airspace->mission->vehicle.speed_mps, 1e5)
                                         : 0.8 * prices.second;
    double least = least_waypoint_price(airspace, prices.height);
    bool is_full = (double)count >= 0.98 * (double)airspace->mission->limits.max_waypoints;
    prices.waypoint = clamp(prices.waypoint * (overrun.waypoints > 0 ? 3 : is_full ? 1.3 : 0.5), least, 1e7);
    return prices;
}

static bool prepare(struct recipe_context *context, struct fault *fault)
{
    const struct airspace *airspace = &context->airspace;
    if (!airspace->is_straight &&
        !(context->rough_guide = guide_new(airspace, ROUGH_POINTS, &context->watch)))
        return watch_check(&context->watch, fault);
    struct guide_choice *guidance =
        context->rough_guide ? guide_solve(context->rough_guide, seed_prices(airspace, 0, NULL), NULL) : NULL;
    struct trace *first = &context->first_route;
    *first = find_first_route(airspace, guidance, context->is_trial, &context->watch);
    guidance_free(guidance);
    if (first->outcome == TRACE_FOUND)
        return true;
    fault_fill(fault, first->outcome == TRACE_EXHAUSTED ? FAULT_NO_ROUTE : FAULT_NOT_FOUND_IN_TIME, "",
               "No route was found.");
    fault_set_position(fault, first->furthest);
    return false;
}

static const struct guide *fine_guide(struct recipe_context *context)
{
    size_t points = (size_t)(FINE_POINTS * lesser(effort(&context->airspace), 1.5));
    pthread_mutex_lock(&context->fine_guide_lock);
    if (!context->fine_guide)
        context->fine_guide = guide_new(&context->airspace, points, &context->watch);
    const struct guide *guide = context->fine_guide;
    pthread_mutex_unlock(&context->fine_guide_lock);
    return guide;
}

/* Seed 0 is the first route, and seed 1 heads straight for each stop. No nodes stand for the first route too.
 */
static struct nodes trace_seed(struct recipe_context *context, size_t number, struct prices prices,
                               struct rng *rng)
{
    const struct guide *guide = number < ROUGH_SEEDS ? context->rough_guide : fine_guide(context);
    if (number == 0 || !guide)
        return (struct nodes){0};
    struct guide_choice *guidance = number == 1 ? NULL : guide_solve(guide, prices, rng);
    struct trace trace =
        trace_route(&context->airspace, guidance, (struct trace_effort){2, SEED_LEGS}, &context->watch);
    guidance_free(guidance);
    return trace.nodes;
}

static struct member create(void *argument, size_t number, struct rng *rng, int thread_index)
{
    struct recipe_context *context = argument;
    const struct airspace *airspace = &context->airspace;
    struct editor *editor = &context->editors[thread_index];
    if (number >= seed_count(context) || (number > 0 && watch_stopped(&context->watch)))
        return (struct member){0};
    struct prices prices = seed_prices(airspace, number, rng);
    struct nodes own = trace_seed(context, number, prices, rng);
    bool adopted = editor_adopt(editor, airspace, own.count ? &own : &context->first_route.nodes, prices);
    free(own.items);
    if (!adopted)
        return (struct member){0};
    cut_corners(editor, &context->watch);
    editor->work = 0;
    /* The first seeds are quick, so that even a short time limit gives a spread of routes. */
    double work = SEED_WORK * effort(airspace) * (number < ROUGH_SEEDS ? 0.4 : 1);
    for (int round = 1; round <= 8; round++) {
        mutate(editor, rng, 0, SIZE_MAX / 2, (size_t)(work * round / 8), &context->watch);
        if (round >= 3 && round < 8)
            editor_set_prices(editor,
                              answer_overrun(airspace, editor->prices, &editor->total, editor->route.count));
    }
    return track_member(airspace, editor_track(editor));
}

static struct prices inherit(const struct airspace *airspace, const struct track *mother, struct rng *rng)
{
    struct prices prices = mother->prices;
    double spread = rng_chance(rng, 0.2) ? 1.5 : 0.25;
    prices.height =
        clamp(prices.height * exp(spread * rng_normal(rng)), LEAST_HEIGHT_PRICE, MOST_HEIGHT_PRICE);
    if (airspace->mission->radar_count)
        prices.exposure =
            clamp(prices.exposure * exp(spread * rng_normal(rng)), LEAST_EXPOSURE_PRICE, MOST_EXPOSURE_PRICE);
    return answer_overrun(airspace, prices, &mother->total, mother->count);
}

static struct member breed(void *argument, const struct member *mother, const struct member *father,
                           struct rng *rng, int thread_index)
{
    struct recipe_context *context = argument;
    const struct airspace *airspace = &context->airspace;
    struct editor *editor = &context->editors[thread_index];
    /* Where legs are many cells long, a few children with work enough do more than many without. */
    const struct track *track = mother->genes;
    double share = CHILD_WORK * effort(airspace);
    double work =
        greater(share, LEAST_LEGS_WALKED * track->total.length_m / airspace->cell_m / (double)track->count);
    if (!rng_chance(rng, share / work) || watch_stopped(&context->watch))
        return (struct member){0};
    editor_load(editor, airspace, track, inherit(airspace, track, rng));
    size_t joint = father && father != mother ? recombine(editor, father->genes, rng) : 0;
    if (rng_chance(rng, context->settings->mutation)) {
        size_t width = 6,
               middle = joint && rng_chance(rng, 0.5) ? joint : rng_below(rng, (uint32_t)editor->route.count);
        mutate(editor, rng, middle > width / 2 ? middle - width / 2 : 0, width, editor->work + (size_t)work,
               &context->watch);
    }
    return editor->changes ? track_member(airspace, editor_track(editor)) : (struct member){0};
}

const struct recipe tuned_recipe = {prepare, create, breed, WORTH_HYPERVOLUME};
