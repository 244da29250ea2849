#include "api/formats/zones/formats.h"

#include <stdio.h>
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/missions/reading.h"
#include "models/base/memory.h"

/* The circles of a fence become points with a radius; its polygons are GeoJSON already. */
static json_t *read_fence_with(zone_reader *read, const struct mission_file *file, struct fault *fault)
{
    json_t *zones = json_array();
    if (!read(file, zones, fault)) {
        json_decref(zones);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(zones); i++) {
        json_t *zone = json_array_get(zones, i), *centre = json_object_get(zone, "center");
        if (centre)
            json_object_update_new(zone, json_pack("{ss s[OO] ss}", "type", "Point", "coordinates",
                                                   json_object_get(centre, "lon"),
                                                   json_object_get(centre, "lat"), "frame", "wgs84"));
    }
    return json_pack("{so}", "features", zones);
}

static json_t *read_plan(const struct mission_file *file, struct fault *fault)
{
    return read_fence_with(plan_read_zones, file, fault);
}

static json_t *read_fence(const struct mission_file *file, struct fault *fault)
{
    if (strncmp(file->data, "AC ", 3) != 0 && !strstr(file->data, "\nAC "))
        return read_fence_with(wpl_read_zones, file, fault);
    (void)unreadable(fault, "The file is OpenAir, which is not read. Convert it to GeoJSON or KML.");
    return NULL;
}

/* Mission Planner's polygon: a corner on each line. */
static json_t *read_poly(const struct mission_file *file, struct fault *fault)
{
    const char *text = file_text(file, fault);
    json_t *ring = json_array();
    for (int number = 1; text && *text; number++) {
        size_t size = strcspn(text, "\r\n");
        char line[128], lat[32], lon[32], more;
        snprintf(line, sizeof line, "%.*s", (int)size, text);
        text += size + (text[size] == '\r' && text[size + 1] == '\n') + (text[size] != '\0');
        struct geodetic place;
        int count = sscanf(line, " %31[^ \t,]%*[ \t,]%31s %c", lat, lon, &more);
        if (count == EOF || (count && *lat == '#'))
            continue;
        if (count == 2 && number_from_text(lat, &place.lat_deg) && number_from_text(lon, &place.lon_deg) &&
            place_is_valid(place)) {
            json_array_append_new(ring, json_pack("[ff]", place.lon_deg, place.lat_deg));
        } else {
            (void)unreadable(fault, "Line %d is not a latitude and a longitude, with decimal points.",
                             number);
            text = NULL;
        }
    }
    json_t *polygon = text ? zone_polygon(json_pack(json_array_size(ring) ? "[O]" : "[]", ring)) : NULL;
    json_decref(ring);
    return polygon;
}

static const struct zone_format {
    const char *name, *extensions[6];
    shape_reader *read;
} formats[] = {
    {"geojson", {"geojson", "json"}, geojson_read_shapes},
    {"kml", {"kml", "kmz"}, kml_read_shapes},
    {"shapefile", {"zip", "shz", "shp"}, gdal_read_shapes},
    {"geopackage", {"gpkg"}, gdal_read_shapes},
    {"plan", {"plan"}, read_plan},
    {"fence", {"fen", "fence", "txt", "waypoints", "air"}, read_fence},
    {"poly", {"poly"}, read_poly},
};

static const struct zone_format *format_of(const json_t *file)
{
    const char *name = json_get_text(file, "name"), *dot = name ? strrchr(name, '.') : NULL;
    for (const struct zone_format *format = formats; format < formats + COUNT(formats); format++) {
        if (json_text_is(file, "format", format->name))
            return format;
        for (size_t i = 0; dot && !json_object_get(file, "format") && format->extensions[i]; i++)
            if (strcasecmp(dot + 1, format->extensions[i]) == 0)
                return format;
    }
    return NULL;
}

json_t *zone_file_to_geojson(const json_t *file, struct fault *fault)
{
    const struct zone_format *format = format_of(file);
    struct bytes content = {0};
    bool ok = file_decode(file, &content, fault) &&
              (format || fault_at(fault, FAULT_INVALID_REQUEST, "/format",
                                  "Give the file's `format`, or a `name` that ends in .geojson, .json, .kml, "
                                  ".kmz, .zip, .gpkg, .plan, .fen or .poly.")) &&
              (content.size || unreadable(fault, "The file is empty."));
    json_t *geojson = ok ? format->read(&(struct mission_file){content.data, content.size}, fault) : NULL;
    bytes_clear(&content);
    return geojson;
}
