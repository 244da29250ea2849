/* DJI's WPML: a ZIP of template.kml, which the editor shows, and waylines.wpml, which is flown. Waylines know
 * heights above the ellipsoid or above take-off, and none above sea level. */
#include <string.h>

#include "api/formats/missions/archive.h"
#include "api/formats/missions/kml.h"
#include "api/formats/missions/reading.h"
#include "models/base/memory.h"

#define STOP_AT_POINT "toPointAndStopWithDiscontinuityCurvature"
#define LEAST_TAKE_OFF_M 1.2
#define SPEED_MAX_MPS 15.0

static bool text_is(xmlNode *parent, const char *name, const char *text)
{
    const char *found = xml_text(xml_find(parent, name));
    return found && strcmp(found, text) == 0;
}

/* Leaves *number alone when there is no such element. */
static bool read_number(xmlNode *element, double *number, struct fault *fault)
{
    return !element || number_from_text(xml_text(element), number) ||
           unreadable(fault, "The <%s> at line %ld needs a number, with a decimal point.", element->name,
                      xmlGetLineNo(element));
}

static bool read_placemark(xmlNode *placemark, enum height_frame frame, struct itinerary *out,
                           struct fault *fault)
{
    xmlNode *point = xml_child(placemark, "Point");
    size_t count = out->items.count;
    double index = (double)count, speed_mps = out->speed_mps;
    if (!point)
        return unreadable(fault, "The <Placemark> at line %ld has no <Point>.", xmlGetLineNo(placemark));
    if (!kml_read_coordinates(point, frame, &out->items, fault))
        return false;
    struct item *item = &out->items.items[count];
    item->number = (int)count;
    item->height_m = NAN;
    if (!read_number(xml_child(placemark, "index"), &index, fault) ||
        !read_number(xml_child(placemark, "executeHeight"), &item->height_m, fault) ||
        !read_number(xml_child(placemark, "waypointSpeed"), &speed_mps, fault))
        return false;
    if (index != (double)count || out->items.count != count + 1)
        return unreadable(fault, "The <Placemark> at line %ld must be one point, with index %zu.",
                          xmlGetLineNo(placemark), count);
    if (count > 0 && speed_mps != out->speed_mps)
        itinerary_add_other(out, "waypointSpeed");
    out->speed_mps = count > 0 ? lesser(speed_mps, out->speed_mps) : speed_mps;
    if (!xml_find(placemark, "waypointTurnMode") || text_is(placemark, "waypointTurnMode", STOP_AT_POINT))
        return true;
    if (!text_is(placemark, "waypointTurnMode", "coordinateTurn") &&
        !text_is(placemark, "useStraightLine", "1"))
        item->command = COMMAND_SPLINE;
    return read_number(xml_find(placemark, "waypointTurnDampingDist"), &item->params[1], fault);
}

static bool read_wayline(xmlNode *folder, struct itinerary *out, struct fault *fault)
{
    bool is_relative = text_is(folder, "executeHeightMode", "relativeToStartPoint");
    if (!is_relative && !text_is(folder, "executeHeightMode", "WGS84"))
        return unreadable(fault,
                          "The wayline's executeHeightMode is neither WGS84 nor relativeToStartPoint, so "
                          "its heights are not known.");
    if (!read_number(xml_child(folder, "autoFlightSpeed"), &out->speed_mps, fault))
        return false;
    for (xmlNode *placemark = NULL; xml_next(folder, "Placemark", &placemark);)
        if (!read_placemark(placemark, is_relative ? FRAME_RELATIVE : FRAME_ELLIPSOID, out, fault))
            return false;
    for (xmlNode *action = NULL; xml_next(folder, "actionActuatorFunc", &action);)
        itinerary_add_other(out, xml_text(action));
    return true;
}

static bool read_finish(xmlNode *config, struct items *items, struct fault *fault)
{
    struct item item = {.number = (int)items->count};
    if (text_is(config, "finishAction", "goHome")) {
        item.command = COMMAND_RETURN; /* whose first parameter, unused in MAVLink, is here its height */
        if (!read_number(xml_child(config, "globalRTHHeight"), &item.params[0], fault))
            return false;
    } else if (text_is(config, "finishAction", "autoLand")) {
        item.command = COMMAND_LAND;
    } else if (text_is(config, "finishAction", "gotoFirstWaypoint") && items->count) {
        item = items->items[0];
    }
    return !item.command || items_add(items, item, fault);
}

bool wpml_read(const struct mission_file *file, struct itinerary *out, struct fault *fault)
{
    struct line_choice choice = {file->path};
    xmlNode *root = xml_open(file, "kml", ".wpml", fault);
    bool ok = root != NULL;
    for (xmlNode *folder = NULL; xml_next(root, "Folder", &folder);)
        ok = ok && (!line_is_chosen(&choice, NULL) || read_wayline(folder, out, fault));
    ok = ok && line_choice_finish(&choice, fault) &&
         read_finish(xml_find(root, "missionConfig"), &out->items, fault);
    xml_close(root);
    return ok;
}

struct wayline {
    const struct item *points;
    size_t count;
    bool lands, is_relative;
    double speed_mps, return_height_m;
    const struct drone *drone;
};

static const struct drone {
    const char *name;
    int type, subtype, payload;
} drones[] = {{"m3e", 77, 0, 66},  {"m3t", 77, 1, 67},  {"m3m", 77, 2, 68},
              {"m3d", 91, 0, 80},  {"m3td", 91, 1, 81}, {"m30", 67, 0, 52},
              {"m30t", 67, 1, 53}, {"m300", 60, 0, 42}, {"m350", 89, 0, 42}};

#define TAG(name, value) "<wpml:" name ">" value "</wpml:" name ">\n"
#define GROUP(name, children) "<wpml:" name ">\n" children "</wpml:" name ">\n"
#define HEADING TAG("waypointHeadingMode", "followWayline") TAG("waypointHeadingPathMode", "followBadArc")
#define POINT "<Placemark>\n<Point><coordinates>%.7f,%.7f</coordinates></Point>\n" TAG("index", "%zu")
#define DOCUMENT_END "</Folder>\n</Document>\n</kml>\n"

// clang-format off
static const char document_start[] =
    XML_DECLARATION
    "<kml xmlns=\"http://www.opengis.net/kml/2.2\" xmlns:wpml=\"http://www.dji.com/wpmz/1.0.2\">\n<Document>\n"
    GROUP("missionConfig",
          TAG("flyToWaylineMode", "safely")
          TAG("finishAction", "%s")
          TAG("exitOnRCLost", "goContinue")
          TAG("executeRCLostAction", "hover")
          TAG("takeOffSecurityHeight", "%.1f")
          TAG("globalTransitionalSpeed", "%.10g")
          TAG("globalRTHHeight", "%.0f")
          GROUP("droneInfo", TAG("droneEnumValue", "%d") TAG("droneSubEnumValue", "%d"))
          GROUP("payloadInfo", TAG("payloadEnumValue", "%d") TAG("payloadPositionIndex", "0")))
    "<Folder>\n";
static const char template_start[] =
    TAG("templateType", "waypoint")
    TAG("templateId", "0")
    GROUP("waylineCoordinateSysParam", TAG("coordinateMode", "WGS84") TAG("heightMode", "%s"))
    TAG("autoFlightSpeed", "%.10g")
    TAG("globalHeight", "%.2f")
    TAG("gimbalPitchMode", "manual")
    GROUP("globalWaypointHeadingParam", HEADING)
    TAG("globalWaypointTurnMode", STOP_AT_POINT)
    TAG("globalUseStraightLine", "1");
static const char template_point[] =
    POINT
    TAG("ellipsoidHeight", "%.2f")
    TAG("height", "%.2f")
    TAG("useGlobalHeight", "0")
    TAG("useGlobalSpeed", "1")
    TAG("useGlobalHeadingParam", "1")
    TAG("useGlobalTurnParam", "1")
    "</Placemark>\n";
static const char wayline_start[] =
    TAG("templateId", "0")
    TAG("executeHeightMode", "%s")
    TAG("waylineId", "0")
    TAG("autoFlightSpeed", "%.10g");
static const char wayline_point[] =
    POINT
    TAG("executeHeight", "%.2f")
    TAG("waypointSpeed", "%.10g")
    GROUP("waypointHeadingParam", HEADING)
    GROUP("waypointTurnParam", TAG("waypointTurnMode", STOP_AT_POINT) TAG("waypointTurnDampingDist", "0"))
    TAG("useStraightLine", "1")
    "</Placemark>\n";
// clang-format on

static void write_documents(const struct wayline *line, struct bytes *template, struct bytes *waylines)
{
    bytes_printf(template, document_start, line->lands ? "autoLand" : "noAction", LEAST_TAKE_OFF_M,
                 line->speed_mps, line->return_height_m, line->drone->type, line->drone->subtype,
                 line->drone->payload);
    bytes_add(waylines, template->data, template->size);
    bytes_printf(template, template_start, line->is_relative ? "relativeToStartPoint" : "EGM96",
                 line->speed_mps, line->points[0].height_m);
    bytes_printf(waylines, wayline_start, line->is_relative ? "relativeToStartPoint" : "WGS84",
                 line->speed_mps);
    for (size_t i = 0; i < line->count; i++) {
        const struct item *point = &line->points[i];
        double flown_m = point->height_m + (line->is_relative ? 0 : point->geoid_m);
        bytes_printf(template, template_point, point->place.lon_deg, point->place.lat_deg, i, flown_m,
                     point->height_m);
        bytes_printf(waylines, wayline_point, point->place.lon_deg, point->place.lat_deg, i, flown_m,
                     line->speed_mps);
    }
    bytes_add_text(template, DOCUMENT_END);
    bytes_add_text(waylines, DOCUMENT_END);
}

bool wpml_write(const struct itinerary *itinerary, struct bytes *out, struct fault *fault)
{
    const struct items *items = &itinerary->items;
    struct wayline line = {.points = items->items,
                           .lands = items->items[items->count - 1].command == COMMAND_LAND,
                           .is_relative = items->items[0].frame == FRAME_RELATIVE,
                           .speed_mps = itinerary->speed_mps,
                           .return_height_m = 20,
                           .drone = drones};
    line.count = items->count - line.lands;
    if (line.count < 2)
        return unreadable(fault, "A DJI wayline needs two waypoints in the air, and this route has fewer.");
    if (line.speed_mps > SPEED_MAX_MPS)
        return unreadable(fault, "A DJI wayline is flown at %g m/s at most. Plan with a lower vehicle.speed.",
                          SPEED_MAX_MPS);
    for (size_t i = 0; i < line.count; i++) {
        double above_home_m = line.points[i].height_m - (line.is_relative ? 0 : itinerary->home.height_m);
        line.return_height_m = clamp(ceil(above_home_m), line.return_height_m, 1500);
    }
    for (size_t i = 0; itinerary->drone && i < COUNT(drones); i++)
        if (strcmp(drones[i].name, itinerary->drone) == 0)
            line.drone = &drones[i];

    static const char *const names[] = {"wpmz/template.kml", "wpmz/waylines.wpml"};
    struct bytes documents[2] = {0};
    write_documents(&line, &documents[0], &documents[1]);
    bool ok = archive_write(names, documents, 2, out, fault);
    bytes_clear(&documents[0]);
    bytes_clear(&documents[1]);
    return ok;
}
