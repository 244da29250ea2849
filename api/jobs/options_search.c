#include "api/jobs/planner_options.h"

const struct planner_options search_options = {.planner = &search_planner, .schema = "SearchOptions"};
