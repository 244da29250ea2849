/* The log: one JSON object a line, on standard error. It names jobs by id, and holds no secret. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "models/base/fault.h"

enum log_level { LOG_ERROR, LOG_INFO, LOG_DEBUG };
extern const char *const log_level_names[];

void log_set_level(enum log_level level); /* before threads start */
bool log_wants(enum log_level level);

/* job may be 0, and fault NULL. fields, an object or NULL, is taken over. */
void log_event(enum log_level level, const char *event, int64_t job, const struct fault *fault,
               json_t *fields);
