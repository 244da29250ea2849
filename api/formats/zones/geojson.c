/* GeoJSON in any CRS, and the two EUROCAE forms of geo-zones. ED-318 is GeoJSON with a few more members. */
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/missions/reading.h"
#include "api/formats/zones/shapes.h"
#include "models/base/memory.h"

/* One volume of an ED-269 zone, as ED-318 writes it. */
static json_t *geometry_of_volume(json_t *volume)
{
    static const char *const renamed[][2] = {{"lowerLimit", "lower"},
                                             {"upperLimit", "upper"},
                                             {"lowerVerticalReference", "lowerReference"},
                                             {"upperVerticalReference", "upperReference"},
                                             {"uomDimensions", "uom"}};
    json_t *layer = json_object(), *outline = json_object_get(volume, "horizontalProjection");
    for (size_t i = 0; i < COUNT(renamed); i++)
        json_object_set(layer, renamed[i][1], json_object_get(volume, renamed[i][0]));
    if (json_text_is(outline, "type", "Circle"))
        return json_pack("{ss sO* sO* so}", "type", "Point", "coordinates",
                         json_object_get(outline, "center"), "radius", json_object_get(outline, "radius"),
                         "layer", layer);
    return json_pack("{sO* sO* so}", "type", json_object_get(outline, "type"), "coordinates",
                     json_object_get(outline, "coordinates"), "layer", layer);
}

/* An ED-269 zone has a list of volumes where a feature has its geometry. */
static void convert_ed269(json_t *json)
{
    json_t *zones = json_object_get(json, json_object_get(json, "UASZoneList") ? "UASZoneList" : "features");
    for (size_t i = 0; i < json_array_size(zones); i++) {
        json_t *zone = json_array_get(zones, i), *volumes = json_object_get(zone, "geometry");
        if (!json_is_array(volumes))
            continue;
        json_t *geometries = json_array();
        for (size_t k = 0; k < json_array_size(volumes); k++)
            json_array_append_new(geometries, geometry_of_volume(json_array_get(volumes, k)));
        json_object_del(zone, "geometry");
        json_array_set_new(zones, i,
                           json_pack("{ss sO ss so}", "type", "GeometryCollection", "properties", zone,
                                     "frame", "wgs84", "geometries", geometries));
    }
    json_object_set(json, "features", zones);
}

static bool is_wgs84(const json_t *crs)
{
    static const char *const codes[] = {"CRS84", "CRS84h", "4326", "4979"};
    const char *name = json_get_text(json_object_get(crs, "properties"), "name");
    const char *code = name ? name + strlen(name) : NULL;
    while (code && code > name && code[-1] != ':' && code[-1] != '/')
        code--;
    for (size_t i = 0; code && i < COUNT(codes); i++)
        if (strcmp(code, codes[i]) == 0)
            return true;
    return false;
}

struct geometry_list {
    json_t **items;
    size_t count, capacity;
};

/* Lists the geometries that have coordinates, and checks that no part of the file has a crs of its own. */
static bool list_geometries(json_t *node, const json_t *crs, struct geometry_list *list, struct fault *fault)
{
    const json_t *own = json_object_get(node, "crs");
    if (json_is_object(own) && !json_equal(own, crs) && !(is_wgs84(own) && !crs))
        return unreadable(fault, "A feature or geometry has a `crs` of its own. Give one, at the top.");
    if (json_array_size(json_object_get(node, "coordinates")))
        PUSH(list, node);
    json_t *members = json_object_get(node, json_object_get(node, "features") ? "features" : "geometries");
    for (size_t i = 0; i < json_array_size(members); i++)
        if (!list_geometries(json_array_get(members, i), crs, list, fault))
            return false;
    json_t *geometry = json_object_get(node, "geometry");
    return !geometry || list_geometries(geometry, crs, list, fault);
}

/* GDAL gets the bare geometries: it would drop the members that GeoJSON does not define. */
static bool reproject(const struct geometry_list *list, json_t *crs, struct fault *fault)
{
    json_t *features = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(features, json_pack("{ss s{sO* sO}}", "type", "Feature", "geometry", "type",
                                                  json_object_get(list->items[i], "type"), "coordinates",
                                                  json_object_get(list->items[i], "coordinates")));
    json_t *bare = json_pack("{ss sO so}", "type", "FeatureCollection", "crs", crs, "features", features);
    struct bytes text = {0};
    json_print(bare, &text);
    json_decref(bare);
    json_t *answer = gdal_read_shapes(&(struct mission_file){text.data, text.size}, fault);
    features = json_object_get(answer, "features");
    bool ok = answer && (json_array_size(features) == list->count ||
                         unreadable(fault, "Not every shape of the file could be reprojected."));
    for (size_t i = 0; ok && i < list->count; i++) {
        json_object_update(list->items[i], json_object_get(json_array_get(features, i), "geometry"));
        json_object_set_new(list->items[i], "frame", json_string("wgs84"));
    }
    json_decref(answer);
    bytes_clear(&text);
    return ok;
}

/* GDAL passes over coordinates that it cannot read, and would fetch a crs that is a link. */
static bool can_reproject(json_t *json, const json_t *crs, struct fault *fault)
{
    const char *name = json_get_text(json_object_get(crs, "properties"), "name");
    if (!json_text_is(crs, "type", "name") || !name || !strcasestr(name, "EPSG"))
        return unreadable(fault, "The file's `crs` must be of the type \"name\" and give an EPSG code.");
    struct file_shapes shapes = {0};
    bool ok = shapes_from_geojson(json, &shapes, fault);
    shapes_clear(&shapes);
    return ok;
}

json_t *geojson_read_shapes(const struct mission_file *file, struct fault *fault)
{
    json_t *json = file_json(file, fault), *crs = json_object_get(json, "crs");
    if (!json)
        return NULL;
    convert_ed269(json);
    crs = json_is_null(crs) || is_wgs84(crs) ? NULL : crs;
    struct geometry_list list = {0};
    bool ok = list_geometries(json, crs, &list, fault) &&
              (!crs || (can_reproject(json, crs, fault) && reproject(&list, crs, fault)));
    free(list.items);
    if (ok)
        return json;
    json_decref(json);
    return NULL;
}
