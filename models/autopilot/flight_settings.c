#include "models/autopilot/flight_settings.h"

#include "models/base/memory.h"
#include "models/base/vec.h"

#define TRAIT(member) offsetof(struct autopilot_traits, member)

/* Where two parameters give one trait, the lesser counts. */
static const struct parameter {
    enum autopilot autopilot;
    const char *name;
    size_t trait;
    double scale; /* of the autopilot's unit to ours */
} parameters[] = {
    {AUTOPILOT_PX4, "MPC_XY_VEL_MAX", TRAIT(most_speed_mps), 1},
    {AUTOPILOT_PX4, "MPC_Z_V_AUTO_UP", TRAIT(climb_mps), 1},
    {AUTOPILOT_PX4, "MPC_Z_VEL_MAX_UP", TRAIT(climb_mps), 1},
    {AUTOPILOT_PX4, "MPC_Z_V_AUTO_DN", TRAIT(descent_mps), 1},
    {AUTOPILOT_PX4, "MPC_Z_VEL_MAX_DN", TRAIT(descent_mps), 1},
    {AUTOPILOT_PX4, "MPC_TKO_SPEED", TRAIT(take_off_mps), 1},
    {AUTOPILOT_PX4, "MPC_LAND_SPEED", TRAIT(landing_mps), 1},
    {AUTOPILOT_PX4, "MPC_ACC_HOR", TRAIT(acceleration_mps2), 1},
    {AUTOPILOT_PX4, "MPC_JERK_AUTO", TRAIT(jerk_mps3), 1},
    {AUTOPILOT_PX4, "NAV_MC_ALT_RAD", TRAIT(height_acceptance_m), 1},
    {AUTOPILOT_ARDUPILOT, "WPNAV_SPEED_UP", TRAIT(climb_mps), 100},
    {AUTOPILOT_ARDUPILOT, "WPNAV_SPEED_DN", TRAIT(descent_mps), 100},
    {AUTOPILOT_ARDUPILOT, "LAND_SPEED", TRAIT(landing_mps), 100},
    {AUTOPILOT_ARDUPILOT, "WPNAV_RADIUS", TRAIT(acceptance_radius_m), 100},
    {AUTOPILOT_ARDUPILOT, "WPNAV_ACCEL", TRAIT(acceleration_mps2), 100},
    {AUTOPILOT_ARDUPILOT, "WPNAV_ACCEL_Z", TRAIT(vertical_acceleration_mps2), 100},
    {AUTOPILOT_ARDUPILOT, "WPNAV_JERK", TRAIT(jerk_mps3), 1},
};

static double *trait_of(struct autopilot_traits *traits, const struct parameter *parameter)
{
    return (double *)((char *)traits + parameter->trait);
}

/* With `other`, only those that differ from it. */
static struct settings settings_of(enum autopilot autopilot, struct autopilot_traits traits,
                                   struct autopilot_traits *other)
{
    struct settings settings = {0};
    for (const struct parameter *parameter = parameters; parameter < parameters + COUNT(parameters);
         parameter++)
        if (parameter->autopilot == autopilot &&
            (!other || *trait_of(&traits, parameter) != *trait_of(other, parameter)))
            settings_put(&settings,
                         (struct setting){parameter->name, *trait_of(&traits, parameter) * parameter->scale,
                                          SETTING_ADVISED});
    return settings;
}

struct settings flight_settings(enum autopilot autopilot, const struct vehicle *vehicle)
{
    struct autopilot_traits usual = *autopilot_traits(autopilot);
    return settings_of(autopilot, traits_for_vehicle(&usual, vehicle), &usual);
}

struct settings flight_parameters(enum autopilot autopilot)
{
    return settings_of(autopilot, *autopilot_traits(autopilot), NULL);
}

void vehicle_take_parameters(struct vehicle *vehicle, enum autopilot autopilot, const struct settings *held,
                             struct autopilot_traits *traits)
{
    *traits = *autopilot_traits(autopilot);
    for (size_t i = 0; i < COUNT(parameters); i++) {
        double value = settings_value(held, parameters[i].name, NAN) / parameters[i].scale,
               *trait = trait_of(traits, &parameters[i]);
        bool is_second = i > 0 && parameters[i - 1].trait == parameters[i].trait;
        if (parameters[i].autopilot == autopilot && value >= 0.01 && value <= 1000)
            *trait = is_second ? lesser(*trait, value) : value;
    }
    vehicle->own_traits = traits;
    vehicle->speed_mps = lesser(vehicle->speed_mps, traits->most_speed_mps);
    if (!traits->sets_rates_by_item) {
        vehicle->climb_rate_mps = traits->climb_mps;
        vehicle->descent_rate_mps = traits->descent_mps;
    }
}
