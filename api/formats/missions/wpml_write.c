/* WPML for DJI Pilot 2, and for DJI Fly. The latter has no published form: it follows the files that the app
 * saves, with a namespace of its own, one number for all aircraft, and a template without waypoints. */
#include "api/formats/missions/wpml.h"

const struct wayline_limits dji_pilot_limits = {"DJI Pilot 2", .most_points = 65535, .holds_settings = true,
                                                .holds_return_height = true};
const struct wayline_limits dji_fly_limits = {
    "DJI Fly",           .most_points = 200,
    .many_points = 99,   .with_many_points = "is reported to become slow or to close",
    .is_relative = true, .lowest_m = -200,
    .highest_m = 500,    .holds_settings = true};

#define TAG(name, value) "<wpml:" name ">" value "</wpml:" name ">\n"
#define GROUP(name, children) "<wpml:" name ">\n" children "</wpml:" name ">\n"
#define HEADING TAG("waypointHeadingMode", "followWayline") TAG("waypointHeadingPathMode", "followBadArc")
#define POINT "<Placemark>\n<Point><coordinates>%.7f,%.7f</coordinates></Point>\n" TAG("index", "%zu")
#define DRONE GROUP("droneInfo", TAG("droneEnumValue", "%d") TAG("droneSubEnumValue", "%d"))
#define DOCUMENT_END "</Document>\n</kml>\n"

enum { DJI_FLY_DRONE = 68 };

// clang-format off
static const char document_start[] =
    XML_DECLARATION
    "<kml xmlns=\"http://www.opengis.net/kml/2.2\" xmlns:wpml=\"http://www.%s.com/wpmz/1.0.2\">\n<Document>\n%s"
    "<wpml:missionConfig>\n"
    TAG("flyToWaylineMode", "safely")
    TAG("finishAction", "%s")
    TAG("exitOnRCLost", "%s")
    TAG("executeRCLostAction", "%s")
    TAG("globalTransitionalSpeed", "%.10g");
static const char pilot_config[] =
    TAG("takeOffSecurityHeight", "%.2f")
    TAG("globalRTHHeight", "%.10g")
    DRONE
    GROUP("payloadInfo", TAG("payloadEnumValue", "%d") TAG("payloadPositionIndex", "0"));
static const char template_start[] =
    "<Folder>\n"
    TAG("templateType", "waypoint")
    TAG("templateId", "0")
    GROUP("waylineCoordinateSysParam", TAG("coordinateMode", "WGS84") TAG("heightMode", "%s"))
    TAG("autoFlightSpeed", "%.10g")
    TAG("globalHeight", "%.2f")
    TAG("gimbalPitchMode", "manual")
    GROUP("globalWaypointHeadingParam", HEADING)
    TAG("globalWaypointTurnMode", WPML_STOP_AT_POINT)
    TAG("globalUseStraightLine", "1");
static const char template_point[] =
    POINT
    TAG("ellipsoidHeight", "%.2f")
    TAG("height", "%.2f")
    TAG("useGlobalHeight", "0")
    TAG("useGlobalSpeed", "%d")
    TAG("waypointSpeed", "%.10g")
    TAG("useGlobalHeadingParam", "1")
    TAG("useGlobalTurnParam", "1");
static const char wayline_start[] =
    "<Folder>\n"
    TAG("templateId", "0")
    TAG("executeHeightMode", "%s")
    TAG("waylineId", "0")
    "%s"
    TAG("autoFlightSpeed", "%.10g");
static const char wayline_point[] =
    POINT
    TAG("executeHeight", "%.2f")
    TAG("waypointSpeed", "%.10g")
    GROUP("waypointHeadingParam", HEADING)
    GROUP("waypointTurnParam", TAG("waypointTurnMode", WPML_STOP_AT_POINT) TAG("waypointTurnDampingDist", "0"))
    TAG("useStraightLine", "1");
static const char hover[] =
    GROUP("actionGroup",
          TAG("actionGroupId", "%zu")
          TAG("actionGroupStartIndex", "%zu")
          TAG("actionGroupEndIndex", "%zu")
          TAG("actionGroupMode", "sequence")
          GROUP("actionTrigger", TAG("actionTriggerType", "reachPoint"))
          GROUP("action",
                TAG("actionId", "0")
                TAG("actionActuatorFunc", "hover")
                GROUP("actionActuatorFuncParam", TAG("hoverTime", "%.10g"))));
// clang-format on

struct wpml_writer {
    const struct itinerary *itinerary;
    struct wayline line;
    bool is_for_fly, is_relative;
};

static void write_config(const struct wpml_writer *writer, bool is_template, struct bytes *out)
{
    const struct itinerary *itinerary = writer->itinerary;
    const struct wayline_settings *settings = &itinerary->wayline;
    const struct dji_drone *drone = dji_drone_named(itinerary->drone);
    bool returns = settings->on_lost_link == LOST_LINK_RETURN;
    bytes_printf(out, document_start, writer->is_for_fly ? "uav" : "dji",
                 writer->is_for_fly && is_template ? TAG("author", "fly") : "",
                 writer->line.lands ? "autoLand" : "noAction",
                 settings->on_lost_link == LOST_LINK_CARRY_ON ? "goContinue" : "executeLostAction",
                 returns ? "goBack" : "hover", writer->line.items[0].speed_mps);
    double geoid_m = writer->line.items[0].item->geoid_m; /* Home is below that waypoint. */
    if (is_template && !isnan(geoid_m))
        bytes_printf(out, TAG("takeOffRefPoint", "%.7f,%.7f,%.2f"), itinerary->home.place.lat_deg,
                     itinerary->home.place.lon_deg, itinerary->home.height_m + geoid_m);
    if (writer->is_for_fly)
        bytes_printf(out, DRONE, DJI_FLY_DRONE, 0);
    else
        bytes_printf(out, pilot_config, settings->take_off_m, settings->return_height_m, drone->type,
                     drone->subtype, drone->payload);
    bytes_add_text(out, "</wpml:missionConfig>\n");
}

static void write_points(const struct wpml_writer *writer, bool is_template, struct bytes *out)
{
    const struct wayline_point *points = writer->line.items;
    if (is_template)
        bytes_printf(out, template_start, writer->is_relative ? "relativeToStartPoint" : "EGM96",
                     points[0].speed_mps, points[0].item->height_m);
    else
        bytes_printf(out, wayline_start, writer->is_relative ? "relativeToStartPoint" : "WGS84",
                     writer->is_for_fly ? TAG("distance", "0") TAG("duration", "0") : "",
                     points[0].speed_mps);
    for (size_t i = 0, groups = 0; i < writer->line.count; i++) {
        const struct item *item = points[i].item;
        double flown_m = item->height_m + (writer->is_relative ? 0 : item->geoid_m);
        if (is_template)
            bytes_printf(out, template_point, item->place.lon_deg, item->place.lat_deg, i, flown_m,
                         item->height_m, points[i].speed_mps == points[0].speed_mps, points[i].speed_mps);
        else
            bytes_printf(out, wayline_point, item->place.lon_deg, item->place.lat_deg, i, flown_m,
                         points[i].speed_mps);
        if (points[i].hold_s > 0)
            bytes_printf(out, hover, groups++, i, i, points[i].hold_s);
        bytes_add_text(out, "</Placemark>\n");
    }
    bytes_add_text(out, "</Folder>\n");
}

static bool write_archive(const struct itinerary *itinerary, bool is_for_fly, struct bytes *out,
                          struct fault *fault)
{
    static const char *const names[] = {"wpmz/template.kml", "wpmz/waylines.wpml"};
    struct wpml_writer writer = {itinerary, wayline_of(itinerary), is_for_fly};
    writer.is_relative = writer.line.items[0].item->frame == FRAME_RELATIVE;
    struct bytes documents[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        bool is_template = i == 0;
        write_config(&writer, is_template, &documents[i]);
        if (!is_template || !is_for_fly)
            write_points(&writer, is_template, &documents[i]);
        bytes_add_text(&documents[i], DOCUMENT_END);
    }
    bool ok = archive_write(names, documents, 2, out, fault);
    bytes_clear(&documents[0]);
    bytes_clear(&documents[1]);
    free(writer.line.items);
    return ok;
}

bool wpml_write(const struct itinerary *itinerary, struct bytes *out, struct fault *fault)
{
    return write_archive(itinerary, false, out, fault);
}

bool dji_fly_write(const struct itinerary *itinerary, struct bytes *out, struct fault *fault)
{
    return write_archive(itinerary, true, out, fault);
}
