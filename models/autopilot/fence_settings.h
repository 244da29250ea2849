/* The parameters that turn a vehicle's fence on, and that add a ceiling, a floor or a circle round home. */
#pragma once

#include "models/autopilot/settings.h"
#include "models/autopilot/straight_return.h"

void fence_settings_name(enum autopilot autopilot, struct settings *names);
bool fence_settings_are_on(enum autopilot autopilot, const struct settings *own);
/* The height above home at which the fence ends a climb; 0 for none. */
double fence_settings_top_m(enum autopilot autopilot, const struct settings *own);

/* What makes the vehicle heed the shapes that it is sent, and nothing that it did not heed before. */
struct settings fence_settings_for_shapes(enum autopilot autopilot, const struct settings *own);
/* Wider limits in place of those that the route would break. */
struct settings fence_settings_for_route(const struct return_case *flight, enum autopilot autopilot,
                                         const struct settings *own);
