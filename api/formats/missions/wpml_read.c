#include <string.h>

#include "api/formats/missions/wpml.h"

#define HEIGHT_MAX_M 20000

static bool text_is(xmlNode *parent, const char *name, const char *text)
{
    const char *found = xml_text(xml_find(parent, name));
    return found && strcmp(found, text) == 0;
}

/* The index of the element's text among the words, which end with NULL; 0 when there is no such element. */
static bool read_word(xmlNode *element, const char *const *words, int *index, struct fault *fault)
{
    for (*index = 0; element && words[*index]; ++*index)
        if (strcmp(xml_text(element), words[*index]) == 0)
            return true;
    return !element || unreadable(fault, "The <%s> at line %ld has a value that is not known, unlike %s.",
                                  element->name, xmlGetLineNo(element), words[0]);
}

static bool read_speed(xmlNode *element, double *speed_mps, struct fault *fault)
{
    double stated_mps = 0;
    if (!xml_number(element, &stated_mps, fault))
        return false;
    *speed_mps = stated_mps > 0 ? stated_mps : *speed_mps;
    return true;
}

/* A group may be set off at each of several waypoints. All of its time is then counted where it stands. */
static bool read_actions(xmlNode *group, double *hold_s, struct itinerary *out, struct fault *fault)
{
    double first = 0, last = 0;
    if (!xml_number(xml_child(group, "actionGroupStartIndex"), &first, fault) ||
        !xml_number(xml_child(group, "actionGroupEndIndex"), &last, fault))
        return false;
    for (xmlNode *action = NULL; xml_next(group, "action", &action);) {
        double hover_s = 0;
        if (!xml_number(xml_find(action, "hoverTime"), &hover_s, fault))
            return false;
        *hold_s += greater(hover_s, 0) * clamp(last - first + 1, 1, ITINERARY_ITEMS_MAX);
        if (last > first || !text_is(action, "actionActuatorFunc", "hover"))
            itinerary_add_other(out, xml_text(xml_child(action, "actionActuatorFunc")));
    }
    return true;
}

static bool read_turn(xmlNode *placemark, struct item *item, struct fault *fault)
{
    enum { STOPS, TURNS_EARLY };
    static const char *const modes[] = {WPML_STOP_AT_POINT, "coordinateTurn",
                                        "toPointAndStopWithContinuityCurvature",
                                        "toPointAndPassWithContinuityCurvature", NULL};
    int mode;
    if (!read_word(xml_find(placemark, "waypointTurnMode"), modes, &mode, fault))
        return false;
    if (mode > TURNS_EARLY && !text_is(placemark, "useStraightLine", "1"))
        item->command = COMMAND_SPLINE;
    return mode == STOPS ||
           xml_number(xml_find(placemark, "waypointTurnDampingDist"), &item->params[1], fault);
}

static bool read_placemark(xmlNode *placemark, int number, enum height_frame frame, struct itinerary *out,
                           struct fault *fault)
{
    xmlNode *point = xml_child(placemark, "Point");
    size_t count = out->items.count;
    double index = number;
    if (!point)
        return unreadable(fault, "The <Placemark> at line %ld has no <Point>.", xmlGetLineNo(placemark));
    if (!kml_read_coordinates(point, frame, &out->items, fault))
        return false;
    struct item *item = &out->items.items[count];
    item->number = number;
    item->height_m = NAN;
    if (!xml_number(xml_child(placemark, "index"), &index, fault) ||
        !xml_number(xml_child(placemark, "executeHeight"), &item->height_m, fault))
        return false;
    if (index != number || out->items.count != count + 1)
        return unreadable(fault, "The <Placemark> at line %ld must be one point, with index %d.",
                          xmlGetLineNo(placemark), number);
    if (xml_find(placemark, "waypointHeadingMode") &&
        !text_is(placemark, "waypointHeadingMode", "followWayline"))
        itinerary_add_other(out, "heading");
    for (xmlNode *group = NULL; xml_next(placemark, "actionGroup", &group);)
        if (!read_actions(group, &item->params[0], out, fault))
            return false;
    return read_turn(placemark, item, fault);
}

static bool read_wayline(xmlNode *folder, xmlNode *config, struct itinerary *out, struct fault *fault)
{
    bool is_relative = text_is(folder, "executeHeightMode", "relativeToStartPoint");
    if (!is_relative && !text_is(folder, "executeHeightMode", "WGS84"))
        return unreadable(fault,
                          "The wayline's executeHeightMode is neither WGS84 nor relativeToStartPoint, so "
                          "its heights are not known.");
    if (!read_speed(xml_child(folder, "autoFlightSpeed"), &out->speed_mps, fault))
        return false;
    double usual_mps = out->speed_mps, early_hold_s = 0;
    if (!read_speed(xml_child(config, "globalTransitionalSpeed"), &out->speed_mps, fault) ||
        !read_actions(xml_child(folder, "startActionGroup"), &early_hold_s, out, fault))
        return false;
    double present_mps = out->speed_mps;
    int number = 0;
    for (xmlNode *placemark = NULL; xml_next(folder, "Placemark", &placemark); number++) {
        double speed_mps = usual_mps;
        if (!read_placemark(placemark, number, is_relative ? FRAME_RELATIVE : FRAME_ELLIPSOID, out, fault) ||
            !read_speed(xml_child(placemark, "waypointSpeed"), &speed_mps, fault) ||
            !items_change_speed(&out->items, speed_mps, &present_mps, fault))
            return false;
    }
    if (number)
        out->items.items[0].params[0] += early_hold_s;
    return true;
}

static bool read_finish(xmlNode *config, struct items *items, struct fault *fault)
{
    static const char *const actions[] = {"noAction", "goHome", "autoLand", "gotoFirstWaypoint", NULL};
    static const int commands[] = {0, COMMAND_RETURN, COMMAND_LAND, COMMAND_WAYPOINT};
    int action;
    if (!read_word(xml_child(config, "finishAction"), actions, &action, fault))
        return false;
    if (!commands[action] || !items->count)
        return true;
    struct item item = {commands[action], items->items[items->count - 1].number + 1};
    if (item.command == COMMAND_WAYPOINT) {
        item = items->items[0];
        item.params[0] = 0;
    }
    return items_add(items, item, fault);
}

static bool read_settings(xmlNode *config, struct wayline_settings *settings, struct fault *fault)
{
    static const char *const approaches[] = {"safely", "pointToPoint", NULL};
    static const char *const exits[] = {"executeLostAction", "goContinue", NULL};
    static const char *const actions[] = {"goBack", "hover", "landing", NULL};
    static const enum lost_link_action meanings[] = {LOST_LINK_RETURN, LOST_LINK_HOVER, LOST_LINK_LAND};
    int slopes, carries_on, action;
    if (!read_word(xml_child(config, "flyToWaylineMode"), approaches, &slopes, fault) ||
        !read_word(xml_child(config, "exitOnRCLost"), exits, &carries_on, fault) ||
        !read_word(carries_on ? NULL : xml_child(config, "executeRCLostAction"), actions, &action, fault) ||
        !xml_number(xml_child(config, "takeOffSecurityHeight"), &settings->take_off_m, fault) ||
        !xml_number(xml_child(config, "globalRTHHeight"), &settings->return_height_m, fault))
        return false;
    settings->slopes_to_first = slopes;
    if (xml_child(config, "exitOnRCLost"))
        settings->on_lost_link = carries_on ? LOST_LINK_CARRY_ON : meanings[action];
    return greater(settings->take_off_m, settings->return_height_m) <= HEIGHT_MAX_M ||
           unreadable(fault, "The takeOffSecurityHeight or the globalRTHHeight is over %d m.", HEIGHT_MAX_M);
}

/* Latitude first, unlike all else in KML. */
static bool read_home(xmlNode *root, struct itinerary *out, struct fault *fault)
{
    xmlNode *element = xml_find(root, "takeOffRefPoint");
    const char *text = xml_text(element);
    double numbers[3] = {NAN, NAN, NAN};
    if (!text || !*text || out->has_home)
        return true;
    if (kml_read_tuple(&text, numbers) < 2 || *text ||
        !place_is_valid((struct geodetic){numbers[0], numbers[1]}))
        return unreadable(fault, "The <takeOffRefPoint> at line %ld is not latitude,longitude,height.",
                          xmlGetLineNo(element));
    out->home =
        (struct item){.frame = FRAME_ELLIPSOID, .place = {numbers[0], numbers[1]}, .height_m = numbers[2]};
    out->has_home = true;
    return true;
}

static bool read_template(const struct mission_file *file, struct itinerary *out, struct fault *fault)
{
    static const char name[] = "template.kml";
    if (out->has_home || !archive_has(file->data, file->size, name))
        return true;
    xmlNode *root = xml_open(file, "kml", name, fault);
    bool ok = root && read_home(root, out, fault);
    xml_close(root);
    return ok;
}

bool wpml_read(const struct mission_file *file, struct itinerary *out, struct fault *fault)
{
    struct line_choice choice = {file->path};
    xmlNode *root = xml_open(file, "kml", ".wpml", fault), *config = xml_find(root, "missionConfig");
    bool ok = root != NULL;
    for (xmlNode *folder = NULL; xml_next(root, "Folder", &folder);)
        ok = ok && (!line_is_chosen(&choice, NULL) || read_wayline(folder, config, out, fault));
    ok = ok && line_choice_finish(&choice, fault) && read_finish(config, &out->items, fault) &&
         read_settings(config, &out->wayline, fault) && read_home(root, out, fault);
    xml_close(root);
    return ok && read_template(file, out, fault);
}
