/* The parameter protocol, on the same terms as api/mavlink/transfer.h. */
#pragma once

#include "api/mavlink/transfer.h"
#include "models/autopilot/settings.h"

struct vehicle_parameters {
    struct settings values;
    uint8_t types[SETTINGS_MAX]; /* MAV_PARAM_TYPE of each */
};

/* Those that the vehicle does not have are left out; all are, if it never answers. */
bool parameters_read(struct transfer *transfer, const struct settings *names, struct vehicle_parameters *out,
                     struct fault *fault);
/* Sets parameters that were read, and reads them back. held follows the vehicle, also on a failure. */
bool parameters_write(struct transfer *transfer, const struct settings *wanted,
                      struct vehicle_parameters *held, struct fault *fault);
