/* The form of the flight job that has a goal: the aircraft starts knowing nothing of its map. These are the
 * accept and run of a job kind (api/jobs/job.h). The request has map, start and goal, and neither route nor
 * waypoints. */
#pragma once

#include "api/jobs/job.h"

bool explore_accept(const struct job_context *context, json_t *request, struct job_ticket *ticket,
                    struct fault *fault);
bool explore_run(const struct job_context *context, json_t *request, struct job_output *output,
                 struct fault *fault);
