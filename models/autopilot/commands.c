#include "models/autopilot/commands.h"

#include "models/base/memory.h"

enum { LAST_NAVIGATION_COMMAND = 95, COMMAND_REGION_OF_INTEREST = 80 };
enum { COMMAND_PARACHUTE = 208, PARACHUTE_RELEASE = 2 };

static const struct {
    int command;
    const char *name;
} unchecked[] = {
    {23, "NAV_LAND_LOCAL"},
    {24, "NAV_TAKEOFF_LOCAL"},
    {25, "NAV_FOLLOW"},
    {30, "NAV_CONTINUE_AND_CHANGE_ALT"},
    {32, "DO_FOLLOW"},
    {33, "DO_FOLLOW_REPOSITION"},
    {34, "DO_ORBIT"},
    {35, "DO_FIGURE_EIGHT"},
    {36, "NAV_ARC_WAYPOINT"},
    {81, "NAV_PATHPLANNING"},
    {83, "NAV_ALTITUDE_WAIT"},
    {92, "NAV_GUIDED_ENABLE"},
    {95, "NAV_LAST"},
    {113, "CONDITION_CHANGE_ALT"},
    {176, "DO_SET_MODE"},
    {179, "DO_SET_HOME"},
    {185, "DO_FLIGHTTERMINATION"},
    {186, "DO_CHANGE_ALTITUDE"},
    {190, "DO_RALLY_LAND"},
    {191, "DO_GO_AROUND"},
    {192, "DO_REPOSITION"},
    {COMMAND_PARACHUTE, "DO_PARACHUTE"},
    {224, "DO_SET_MISSION_CURRENT"},
    {252, "OVERRIDE_GOTO"},
    {4000, "SET_GUIDED_SUBMODE_STANDARD"},
    {4001, "SET_GUIDED_SUBMODE_CIRCLE"},
    {30001, "PAYLOAD_PREPARE_DEPLOY"},
    {42702, "NAV_SCRIPT_TIME"},
    {42703, "NAV_ATTITUDE_TIME"},
    {43001, "GUIDED_CHANGE_ALTITUDE"},
    {43002, "GUIDED_CHANGE_HEADING"},
};

bool command_may_be_passed(const struct item *item, struct fault *fault)
{
    if (item->command == COMMAND_REGION_OF_INTEREST ||
        (item->command == COMMAND_PARACHUTE && item->params[0] != PARACHUTE_RELEASE))
        return true;
    for (size_t i = 0; i < COUNT(unchecked); i++)
        if (unchecked[i].command == item->command)
            return fault_set(fault, FAULT_INVALID_REQUEST,
                             "Item %d has command %d, MAV_CMD_%s, which changes the flight in a way that "
                             "cannot be checked.",
                             item->number, item->command, unchecked[i].name);
    return item->command > LAST_NAVIGATION_COMMAND ||
           fault_set(fault, FAULT_INVALID_REQUEST,
                     "Item %d has command %d, which is not known, and by its number moves the vehicle.",
                     item->number, item->command);
}
