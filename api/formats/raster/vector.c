#include "api/formats/raster/vector.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <jansson.h>
#include <math.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>
#include <string.h>

/* GDAL declares these for C++ only. */
void RegisterOGRShape(void);
void RegisterOGRGeoPackage(void);
void RegisterOGRGeoJSON(void);

/* An edge is straight in its file's CRS. One of this length bows by a few centimetres in degrees. */
#define LONGEST_EDGE_M 1000
#define ARC_STEP_DEG 0.5

/* GDAL reports a damaged feature, and goes on to the next. */
static void check_for_error(const char *layer)
{
    if (CPLGetLastErrorType() >= CE_Failure)
        refuse(RASTER_UNSUPPORTED, "", "The layer %.100s is damaged: %.300s", layer, CPLGetLastErrorMsg());
}

static json_t *text_to_json(const char *text)
{
    return json_string(CPLIsUTF8(text, -1) ? text : CPLRecode(text, CPL_ENC_ISO8859_1, CPL_ENC_UTF8));
}

static json_t *properties_of(OGRFeatureH feature)
{
    json_t *properties = json_object();
    for (int i = 0; i < OGR_F_GetFieldCount(feature); i++)
        if (OGR_F_IsFieldSetAndNotNull(feature, i))
            json_object_set_new(
                properties, CPLForceToASCII(OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature, i)), -1, '?'),
                text_to_json(OGR_F_GetFieldAsString(feature, i)));
    return properties;
}

/* NULL where the layer does not say. A GeoPackage says so with a CRS that is named "Undefined ...". */
static OGRSpatialReferenceH crs_of(OGRLayerH layer)
{
    OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer);
    const char *name = crs ? OSRGetName(crs) : NULL;
    return !crs || OSRIsLocal(crs) || (name && STARTS_WITH_CI(name, "Undefined")) ? NULL : crs;
}

/* A datum whose shift is not known could put a zone hundreds of metres off. */
static OGRCoordinateTransformationH transformation_from(OGRSpatialReferenceH crs)
{
    OGRSpatialReferenceH flat = OSRClone(crs), wgs84 = OSRNewSpatialReference(SRS_WKT_WGS84_LAT_LONG);
    OSRDemoteTo2D(flat, NULL);
    OSRSetAxisMappingStrategy(flat, OAMS_TRADITIONAL_GIS_ORDER);
    OSRSetAxisMappingStrategy(wgs84, OAMS_TRADITIONAL_GIS_ORDER);
    OGRCoordinateTransformationOptionsH options = OCTNewCoordinateTransformationOptions();
    OCTCoordinateTransformationOptionsSetBallparkAllowed(options, FALSE);
    OGRCoordinateTransformationH transformation = OCTNewCoordinateTransformationEx(flat, wgs84, options);
    if (!transformation)
        refuse(RASTER_UNSUPPORTED, "",
               "No exact way is known from the file's CRS, %.100s, to WGS 84. Save the file in EPSG:4326.",
               OSRGetName(crs));
    return transformation;
}

/* NULL if it cannot be converted. */
static char *geometry_text(OGRGeometryH given, OGRSpatialReferenceH crs,
                           OGRCoordinateTransformationH transformation)
{
    OGRGeometryH geometry = OGR_G_GetLinearGeometry(given, ARC_STEP_DEG, NULL);
    OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type == wkbTIN || type == wkbPolyhedralSurface || type == wkbTriangle)
        geometry = OGR_G_ForceTo(geometry, wkbMultiPolygon, NULL);
    if (crs && OSRIsProjected(crs))
        OGR_G_Segmentize(geometry, LONGEST_EDGE_M / OSRGetLinearUnits(crs, NULL));
    char *text = !crs || OGR_G_Transform(geometry, transformation) == OGRERR_NONE
                     ? OGR_G_ExportToJsonEx(geometry, (char *[]){"COORDINATE_PRECISION=8", NULL})
                     : NULL;
    OGR_G_DestroyGeometry(geometry);
    return text;
}

static void send_layer(OGRLayerH layer)
{
    const char *name = OGR_L_GetName(layer);
    OGRSpatialReferenceH crs = crs_of(layer);
    OGRCoordinateTransformationH transformation = crs ? transformation_from(crs) : NULL;
    CPLErrorReset();
    OGRFeatureH feature;
    for (size_t number = 1; (feature = OGR_L_GetNextFeature(layer)); number++) {
        check_for_error(name);
        OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
        bool is_empty = !geometry || OGR_G_IsEmpty(geometry);
        char *shape = is_empty ? NULL : geometry_text(geometry, crs, transformation), *text;
        if (!is_empty && !shape)
            refuse(RASTER_UNSUPPORTED, "",
                   "Shape %zu of the layer %.100s has no place on the Earth. Check the file's CRS, %.100s.",
                   number, name, crs ? OSRGetName(crs) : "which it does not state");
        json_t *properties = properties_of(feature);
        char *members = json_dumps(properties, JSON_COMPACT);
        int size = asprintf(&text, "{\"type\":\"Feature\",%s,\"properties\":%s,\"geometry\":%s}",
                            crs ? "\"frame\":\"wgs84\"" : "\"no_crs\":true", members, shape ? shape : "null");
        if (size < 0)
            refuse(RASTER_TOO_LARGE, "", "Shape %zu of the layer %.100s is too large.", number, name);
        send_message((struct raster_message){RASTER_FEATURE, (uint32_t)size}, text);
        free(text);
        free(members);
        json_decref(properties);
        CPLFree(shape);
        OGR_F_Destroy(feature);
        CPLErrorReset();
    }
    check_for_error(name);
}

static void send_dataset(const char *path, const char *driver, const char *complaint)
{
    GDALDatasetH dataset =
        GDALOpenEx(path, GDAL_OF_VECTOR | GDAL_OF_READONLY, (const char *[]){driver, NULL}, NULL, NULL);
    if (!dataset)
        refuse(RASTER_UNSUPPORTED, "", "%s", complaint);
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); i++) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
        /* GDAL takes GeoJSON for WGS 84 when it does not know the crs. */
        const char *code = OSRGetAuthorityCode(OGR_L_GetSpatialRef(layer), NULL);
        if (strcmp(driver, "GeoJSON") == 0 &&
            (!code || strcmp(code, "4326") == 0 || strcmp(code, "4979") == 0))
            refuse(RASTER_UNSUPPORTED, "", "The file's `crs` is no EPSG code that is known.");
        if (OGR_L_GetGeomType(layer) != wkbNone || strcmp(driver, "GPKG") != 0)
            send_layer(layer);
    }
    GDALClose(dataset);
}

static void send_zip(struct input_file file)
{
    char **others = CSLTokenizeString("kml kmz geojson json gpx gml tab mif dxf gdbtable fgb zip");
    size_t count = 0;
    for (char **name = input_list_zip(file); name && *name; name++) {
        if (strstr(*name, "__MACOSX/"))
            continue;
        char *extension = CPLStrdup(CPLGetExtension(*name)),
             *path = CPLStrdup(CPLSPrintf(INPUT_ZIP "/%s", *name));
        char *complaint = CPLStrdup(CPLSPrintf("%.200s cannot be read: it is damaged%s.", *name,
                                               EQUAL(extension, "shp") ? ", or its .shx is missing" : ""));
        if (CSLFindString(others, extension) >= 0)
            refuse(
                RASTER_UNSUPPORTED, "",
                "The ZIP file holds %.200s, and only Shapefiles and GeoPackages are read from one. Send that "
                "file on its own.",
                *name);
        if (EQUAL(extension, "shp") || EQUAL(extension, "gpkg")) {
            send_dataset(path, EQUAL(extension, "shp") ? "ESRI Shapefile" : "GPKG", complaint);
            count++;
        }
    }
    if (!count)
        refuse(RASTER_UNSUPPORTED, "", "The ZIP file is damaged, or holds no .shp and no .gpkg.");
}

void send_vector(struct input_file file, char **arguments)
{
    (void)arguments;
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GDAL_PAM_ENABLED", "NO");
    RegisterOGRShape();
    RegisterOGRGeoPackage();
    RegisterOGRGeoJSON();
    if (input_is_zip(file)) {
        send_zip(file);
        return;
    }
    bool is_json = file.data[0] == '{';
    const char *path = is_json ? "/vsimem/zones.geojson" : "/vsimem/zones.gpkg";
    input_mount(file, path);
    send_dataset(
        path, is_json ? "GeoJSON" : "GPKG",
        "The file is neither a whole GeoPackage nor a ZIP file. Send a Shapefile as one ZIP file, with "
        "its .shp, .shx, .dbf and .prj.");
}
