/* The check of a vehicle's own parameters against what a flight needs. */
#pragma once

#include "models/autopilot/preflight.h"
#include "models/autopilot/settings.h"

struct settings_review {
    const struct preflight *preflight; /* with its itinerary made */
    struct settings own;               /* empty if the vehicle shows none */
    size_t sent_shapes;                /* of a new fence, which are the last of the mission's zones */
    bool configures;
    struct bytes *notes;
    bool is_refused;
    struct settings changes; /* to be made; after a refusal, those that it asks for */
};

/* The parameters to read. */
struct settings preflight_setting_names(const struct preflight *preflight);
/* Refuses a vehicle whose settings are not safe, unless they may be configured or the upload is forced. */
bool preflight_check_settings(struct settings_review *review, struct fault *fault);
