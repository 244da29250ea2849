#include "api/formats/missions/itinerary.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "api/formats/json.h"
#include "models/base/memory.h"

enum { OTHER_COMMANDS_MAX = 32, NOTES_SIZE_MAX = 4000 };

static const struct autopilot_traits autopilots[] = {
    [AUTOPILOT_OTHER] = {"other", "The autopilot", 0, ITINERARY_ITEMS_MAX, 0, 0},
    [AUTOPILOT_PX4] = {"px4", "PX4", 12, 500, 10, 60},
    [AUTOPILOT_ARDUPILOT] = {"ardupilot", "ArduPilot", 3, 650, 2, 15},
};

static const struct {
    const char *name;
    int code, integer_code;
} frames[] = {
    [FRAME_NONE] = {"", 2, 2},
    [FRAME_AMSL] = {"amsl", 0, 5},
    [FRAME_RELATIVE] = {"relative", 3, 6},
    [FRAME_TERRAIN] = {"terrain", 10, 11},
    [FRAME_ELLIPSOID] = {"ellipsoid", 2, 2},
    [FRAME_MAP] = {"", 2, 2},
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

int height_frame_code(enum height_frame frame)
{
    return frames[frame].code;
}

enum height_frame height_frame_of_code(int code)
{
    for (size_t i = 0; i < COUNT(frames); i++)
        if (frames[i].code == code || frames[i].integer_code == code)
            return (enum height_frame)i;
    return FRAME_NONE;
}

enum height_frame height_frame_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT(frames); i++)
        if (strcmp(frames[i].name, name) == 0)
            return (enum height_frame)i;
    return FRAME_NONE;
}

bool command_is_fence(int command)
{
    return command >= COMMAND_FENCE_RETURN && command <= COMMAND_FENCE_CIRCLE_OUT;
}

bool command_keeps_in(int command)
{
    return command == COMMAND_FENCE_VERTEX_IN || command == COMMAND_FENCE_CIRCLE_IN;
}

void itinerary_clear(struct itinerary *itinerary)
{
    free(itinerary->items.items);
    free(itinerary->fence.items);
    free(itinerary->rally_points.items);
    json_decref(itinerary->other_commands);
    bytes_clear(&itinerary->notes);
    *itinerary = (struct itinerary){0};
}

void itinerary_add_other(struct itinerary *itinerary, const char *name)
{
    if (!itinerary->other_commands)
        itinerary->other_commands = json_array();
    char brief[48];
    snprintf(brief, sizeof brief, "%s", name);
    size_t count = json_array_size(itinerary->other_commands);
    for (size_t i = 0; i < count; i++)
        if (strcmp(json_string_value(json_array_get(itinerary->other_commands, i)), brief) == 0)
            return;
    if (count < OTHER_COMMANDS_MAX)
        json_array_append_new(itinerary->other_commands, json_of_text(brief));
}

bool items_add(struct items *items, struct item item, struct fault *fault)
{
    if (items->count >= ITINERARY_ITEMS_MAX)
        return fault_set(fault, FAULT_TOO_LARGE, "The file has more than %d points. Split or simplify it.",
                         ITINERARY_ITEMS_MAX);
    PUSH(items, item);
    return true;
}

bool items_add_waypoint(struct items *items, struct geodetic place, enum height_frame frame, double height_m,
                        struct fault *fault)
{
    return items_add(items,
                     (struct item){.command = COMMAND_WAYPOINT,
                                   .number = (int)items->count + 1,
                                   .frame = frame,
                                   .place = place,
                                   .height_m = height_m,
                                   .on_map = {NAN, NAN, NAN}},
                     fault);
}

bool place_is_valid(struct geodetic place)
{
    return fabs(place.lat_deg) <= 90 && fabs(place.lon_deg) <= 360;
}

void notes_add(struct bytes *notes, const char *format, ...)
{
    char line[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const char *kept = notes->size < NOTES_SIZE_MAX ? line : "Further notes are left out.";
    if (!notes->size || !strstr(notes->data, kept))
        bytes_printf(notes, "%s\n", kept);
}

json_t *notes_to_json(const struct bytes *notes)
{
    json_t *lines = json_array();
    for (size_t at = 0; at < notes->size;) {
        size_t size = strcspn(notes->data + at, "\n");
        json_array_append_new(lines, json_stringn(notes->data + at, size));
        at += size + 1;
    }
    return lines;
}
