#include "api/formats/fields.h"
#include "api/formats/json.h"
#include "api/jobs/planner_options.h"
#include "models/base/memory.h"
#include "planners/terrain/rnsga2.h"

#define AT(member) offsetof(struct rnsga2_settings, member)

static const char *const recipes[] = {"tuned", "paper", NULL};
static const char *const migrations[] = {"learned", "fixed", "none", NULL};

static const struct field fields[] = {
    {"recipe", FIELD_CHOICE, AT(recipe), recipes},
    {"population", FIELD_INT, AT(evolution.population)},
    {"populations", FIELD_INT, AT(evolution.populations)},
    {"generations", FIELD_INT, AT(evolution.generations)},
    {"crossover", FIELD_DOUBLE, AT(evolution.crossover)},
    {"mutation", FIELD_DOUBLE, AT(mutation)},
    {"migration", FIELD_CHOICE, AT(evolution.migration), migrations},
    {"migration_interval", FIELD_INT, AT(evolution.migration_interval)},
    {"migrants", FIELD_INT, AT(evolution.migrants)},
    {NULL},
};
static const struct field paper_fields[] = {{"waypoints", FIELD_INT, AT(waypoints)}, {NULL}};

static void *read_options(const struct job_context *context, json_t *options, struct fault *fault)
{
    (void)context;
    struct rnsga2_settings settings =
        rnsga2_defaults(json_text_is(options, "recipe", "paper") ? RNSGA2_PAPER : RNSGA2_TUNED);
    if (settings.recipe == RNSGA2_PAPER) {
        fields_bind(options, paper_fields, &settings);
    } else if (json_object_get(options, "waypoints")) {
        fault_fill(fault, FAULT_INVALID_REQUEST, "/waypoints",
                   "Only the paper's recipe has a fixed number of waypoints. To bound their number, set "
                   "limits.max_waypoints.");
        return NULL;
    }
    fields_bind(options, fields, &settings);
    return memory_copy(&settings, 1, sizeof settings);
}

const struct planner_options rnsga2_options = {
    .planner = &rnsga2_planner, .schema = "Rnsga2Options", .read = read_options};
