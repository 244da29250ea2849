#include "api/jobs/planner_options.h"

#include "api/formats/schema.h"

bool planner_options_read(const struct planner_options *binding, const struct job_context *context,
                          json_t *options, void **settings, struct fault *fault)
{
    if (!schema_check(binding->schema, options, fault))
        fault_fill(fault, fault->code, fault->pointer, "%s Options belong to the planner, here %s.",
                   fault->detail, binding->planner->name);
    else if (!binding->read || (*settings = binding->read(context, options, fault)))
        return true;
    fault_nest(fault, "/options");
    return false;
}

void planner_options_release(const struct planner_options *binding, const struct job_context *context,
                             void *settings)
{
    if (settings && binding->release)
        binding->release(context, settings);
    else
        free(settings);
}
