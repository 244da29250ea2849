#include "models/vehicle/autopilot.h"

#include <stdint.h>
#include <string.h>

#include "models/base/memory.h"

static const struct autopilot_traits autopilots[] = {
    [AUTOPILOT_OTHER] = {"other", "The autopilot", 0, SIZE_MAX, SIZE_MAX, 0, 0},
    [AUTOPILOT_PX4] = {"px4", "PX4", 12, 500, 64, 2, 30, 0.4},
    [AUTOPILOT_ARDUPILOT] = {"ardupilot", "ArduPilot", 3, 650, 84, 2, 15, 0.2},
    [AUTOPILOT_DJI] = {"dji", "DJI", -2, 65535, 0, 0, 20, 0.4},
};

const struct autopilot_traits *autopilot_traits(enum autopilot autopilot)
{
    return &autopilots[autopilot];
}

enum autopilot autopilot_of_code(int code)
{
    for (size_t i = 0; i < COUNT(autopilots); i++)
        if (autopilots[i].code == code)
            return (enum autopilot)i;
    return AUTOPILOT_OTHER;
}

enum autopilot autopilot_named(const char *name, enum autopilot otherwise)
{
    for (size_t i = 0; name && i < COUNT(autopilots); i++)
        if (strcmp(autopilots[i].name, name) == 0)
            return (enum autopilot)i;
    return otherwise;
}

bool vehicle_type_has_wings(int type)
{
    enum { FIXED_WING = 1, FIRST_VTOL = 19, LAST_VTOL = 25 };
    return type == FIXED_WING || (type >= FIRST_VTOL && type <= LAST_VTOL);
}
