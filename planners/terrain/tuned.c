/* Routes start as cheapest paths at varied prices. A child inherits its mother's prices with some change,
 * takes from its father what is cheaper at those prices, and improves one stretch by local moves. Effort is
 * counted in work, not time, so that a seed always gives the same routes. */
#include "planners/terrain/recipes.h"

#include "models/base/memory.h"
#include "planners/terrain/feasibility.h"
#include "planners/terrain/variation.h"

/* Seeds are the routes of generation 0. The first few are quick and use the rough guide, so that even a short
 * time limit gives a spread of routes. The numbers here were tuned on the missions of the benchmark. */
enum { QUICK_SEEDS = 4, ROUGH_POINTS = 3000, FINE_POINTS = 24000, SEED_DEPTH = 2, SEED_LEGS = 6000 };
enum { SEED_ROUNDS = 8, FIRST_REPRICED_ROUND = 3 };
#define SEEDS_PER_ROOT_OF_GENERATIONS 2.2
#define MOST_GUIDE_EFFORT 1.5
#define SEED_WORK 250000.0
#define QUICK_SEED_SHARE 0.4 /* of that work */

enum { MUTATED_NODES = 6, LEAST_LEGS_WALKED = 20 };
#define CHILD_WORK 1700.0
#define JOINT_CHANCE 0.5 /* that a child is mutated where its parents were joined */

/* Work is multiplied by an effort, which is 1 for missions between these lengths in cells. */
#define SHORT_MISSION_CELLS 400.0
#define LONG_MISSION_CELLS 1200.0
#define LEAST_EFFORT 0.15
#define MOST_EFFORT 4.0
#define EFFORT_EXPONENT 0.8 /* of the length of a long mission */
#define FINE_CELL_M 6.0

/* A price is drawn evenly on a log scale for a seed, and multiplied by a log-normal factor for a child. */
static const struct range seed_exposure_exponents = {-1, 2.3}, seed_height_exponents = {-4.5, -0.7};
static const struct range exposure_prices = {0.01, 1000}, height_prices = {1e-6, 0.5};
static const struct prices quick_seed_prices[QUICK_SEEDS] = {{8, 2e-3}, {0.05, 1e-5}, {20, 0.05}, {50, 1e-4}};
enum { SHORT_SEED_INTERVAL = 3 }; /* without radars, one seed in this many cares for length alone */
#define USUAL_PRICE_SPREAD 0.25
#define WIDE_PRICE_SPREAD 1.5
#define WIDE_SPREAD_CHANCE 0.2

/* The factors by which prices answer the limits on the whole route. */
#define OVERRUN_FACTOR 3.0
#define SPARE_TIME_FACTOR 0.8
#define SPARE_WAYPOINTS_FACTOR 0.5
#define NEARLY_FULL_FACTOR 1.3
#define NEARLY_FULL_SHARE 0.98 /* of max_waypoints */
#define MOST_SECOND_PRICE 1e5
#define MOST_WAYPOINT_PRICE 1e7

static double effort(const struct airspace *airspace)
{
    /* Fine cells make each move cost more, but the route needs no more detail for them. */
    double cells = airspace->direct_m / greater(airspace->cell_m, sqrt(FINE_CELL_M * airspace->cell_m));
    double by_size = cells < SHORT_MISSION_CELLS
                         ? greater(cells / SHORT_MISSION_CELLS, LEAST_EFFORT)
                         : clamp(pow(cells / LONG_MISSION_CELLS, EFFORT_EXPONENT), 1, MOST_EFFORT);
    return airspace->mission->radar_count ? by_size : by_size / 2; /* two objectives need less than three */
}

/* It rises with the price of height, or a low route would take a waypoint for every bump. With radars,
 * waypoints are no objective, and cost little. */
static double least_waypoint_price(const struct airspace *airspace, double height_price)
{
    static const struct {
        double base, per_height_price;
    } with_radars = {0.02, 2.5}, without_radars = {1, 100};
    return airspace->waypoint_worth_m *
           (airspace->mission->radar_count
                ? with_radars.base + with_radars.per_height_price * height_price
                : without_radars.base + without_radars.per_height_price * height_price);
}

static double random_price(struct rng *rng, struct range exponents)
{
    return pow(10, rng_uniform(rng, exponents.low, exponents.high));
}

static struct prices seed_prices(const struct airspace *airspace, size_t number, struct rng *rng)
{
    struct prices prices = {0};
    if (number < QUICK_SEEDS) {
        prices = quick_seed_prices[number];
    } else {
        prices.exposure = random_price(rng, seed_exposure_exponents);
        prices.height = random_price(rng, seed_height_exponents);
    }
    if (!airspace->mission->radar_count) {
        prices.exposure = 0;
        if (number % SHORT_SEED_INTERVAL == 1)
            prices.height = height_prices.low;
    }
    prices.waypoint = least_waypoint_price(airspace, prices.height);
    return prices;
}

static size_t seed_count(const struct recipe_context *context)
{
    if (context->airspace.is_straight)
        return QUICK_SEEDS;
    return QUICK_SEEDS +
           (size_t)(SEEDS_PER_ROOT_OF_GENERATIONS * sqrt(context->settings->evolution.generations));
}

/* Whatever a route has too much of costs its children more, and less again once it has not. */
static struct prices reprice_for_limits(const struct airspace *airspace, struct prices prices,
                                        const struct costs *total, size_t count)
{
    struct overrun overrun = airspace_overrun(airspace, total, count);
    if (overrun.length > 0 || overrun.duration > 0) {
        prices.height /= OVERRUN_FACTOR;
        prices.exposure /= OVERRUN_FACTOR;
    }
    prices.second = overrun.duration > 0 ? clamp(OVERRUN_FACTOR * prices.second,
                                                 airspace->mission->vehicle.speed_mps, MOST_SECOND_PRICE)
                                         : SPARE_TIME_FACTOR * prices.second;
    bool is_nearly_full =
        (double)count >= NEARLY_FULL_SHARE * (double)airspace->mission->limits.max_waypoints;
    double factor = overrun.waypoints > 0 ? OVERRUN_FACTOR
                    : is_nearly_full      ? NEARLY_FULL_FACTOR
                                          : SPARE_WAYPOINTS_FACTOR;
    prices.waypoint =
        clamp(prices.waypoint * factor, least_waypoint_price(airspace, prices.height), MOST_WAYPOINT_PRICE);
    return prices;
}

static bool prepare(struct recipe_context *context, struct fault *fault)
{
    const struct airspace *airspace = &context->airspace;
    if (!airspace->is_straight &&
        !(context->rough_guide = guide_new(airspace, ROUGH_POINTS, &context->watch)))
        return watch_check(&context->watch, fault);
    struct guide_paths *guidance =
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
    size_t points = (size_t)(FINE_POINTS * lesser(effort(&context->airspace), MOST_GUIDE_EFFORT));
    pthread_mutex_lock(&context->fine_guide_lock);
    if (!context->fine_guide)
        context->fine_guide = guide_new(&context->airspace, points, &context->watch);
    const struct guide *guide = context->fine_guide;
    pthread_mutex_unlock(&context->fine_guide_lock);
    return guide;
}

/* Seed 0 is the first route, and seed 1 heads straight for each stop. With no nodes, the seed is the first
 * route.
 */
static struct nodes trace_seed(struct recipe_context *context, size_t number, struct prices prices,
                               struct rng *rng)
{
    const struct guide *guide = number < QUICK_SEEDS ? context->rough_guide : fine_guide(context);
    if (number == 0 || !guide)
        return (struct nodes){0};
    struct guide_paths *guidance = number == 1 ? NULL : guide_solve(guide, prices, rng);
    struct trace trace = trace_route(&context->airspace, guidance,
                                     (struct trace_effort){SEED_DEPTH, SEED_LEGS}, &context->watch);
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
    double work = SEED_WORK * effort(airspace) * (number < QUICK_SEEDS ? QUICK_SEED_SHARE : 1);
    for (int round = 1; round <= SEED_ROUNDS; round++) {
        mutate(editor, rng, 0, SIZE_MAX / 2, (size_t)(work * round / SEED_ROUNDS), &context->watch);
        if (round >= FIRST_REPRICED_ROUND && round < SEED_ROUNDS)
            editor_set_prices(
                editor, reprice_for_limits(airspace, editor->prices, &editor->total, editor->route.count));
    }
    return candidate_member(airspace, editor_candidate(editor));
}

static struct prices inherit(const struct airspace *airspace, const struct candidate *mother, struct rng *rng)
{
    struct prices prices = mother->prices;
    double spread = rng_chance(rng, WIDE_SPREAD_CHANCE) ? WIDE_PRICE_SPREAD : USUAL_PRICE_SPREAD;
    prices.height =
        clamp(prices.height * exp(spread * rng_normal(rng)), height_prices.low, height_prices.high);
    if (airspace->mission->radar_count)
        prices.exposure =
            clamp(prices.exposure * exp(spread * rng_normal(rng)), exposure_prices.low, exposure_prices.high);
    return reprice_for_limits(airspace, prices, &mother->total, mother->count);
}

static struct member breed(void *argument, const struct member *mother, const struct member *father,
                           struct rng *rng, int thread_index)
{
    struct recipe_context *context = argument;
    const struct airspace *airspace = &context->airspace;
    struct editor *editor = &context->editors[thread_index];
    /* Where legs are many cells long, a few children with enough work gain more than many with too little. */
    const struct candidate *candidate = mother->genes;
    double share = CHILD_WORK * effort(airspace);
    double work = greater(share, LEAST_LEGS_WALKED * candidate->total.length_m / airspace->cell_m /
                                     (double)candidate->count);
    if (!rng_chance(rng, share / work) || watch_stopped(&context->watch))
        return (struct member){0};
    editor_load(editor, airspace, candidate, inherit(airspace, candidate, rng));
    size_t joint = father && father != mother ? recombine(editor, father->genes, rng) : 0;
    if (rng_chance(rng, context->settings->mutation)) {
        size_t middle =
            joint && rng_chance(rng, JOINT_CHANCE) ? joint : rng_below(rng, (uint32_t)editor->route.count);
        mutate(editor, rng, middle > MUTATED_NODES / 2 ? middle - MUTATED_NODES / 2 : 0, MUTATED_NODES,
               editor->work + (size_t)work, &context->watch);
    }
    return editor->changes ? candidate_member(airspace, editor_candidate(editor)) : (struct member){0};
}

const struct recipe tuned_recipe = {prepare, create, breed, WORTH_HYPERVOLUME};
