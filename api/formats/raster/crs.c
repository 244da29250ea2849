#include "api/formats/raster/crs.h"

#include <cpl_string.h>

bool crs_is_on_earth(OGRSpatialReferenceH crs)
{
    return crs && (OSRIsGeographic(crs) || OSRIsProjected(crs));
}

OGRSpatialReferenceH crs_horizontal_part(OGRSpatialReferenceH crs)
{
    OGRSpatialReferenceH horizontal = OSRClone(crs);
    OSRDemoteTo2D(horizontal, NULL);
    return horizontal;
}

static bool is_same_place(OGRSpatialReferenceH a, OGRSpatialReferenceH b)
{
    const char *const options[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", NULL};
    return OSRIsSameEx(crs_horizontal_part(a), crs_horizontal_part(b), options);
}

OGRSpatialReferenceH crs_choose(OGRSpatialReferenceH stated, const char *given, const char *name)
{
    OGRSpatialReferenceH chosen = NULL;
    if (!crs_is_on_earth(stated))
        stated = NULL;
    if (*given && strcmp(given, "local") != 0) {
        chosen = OSRNewSpatialReference(NULL);
        if (OSRSetFromUserInput(chosen, given) != OGRERR_NONE)
            refuse(RASTER_UNSUPPORTED, "crs", "The crs %s is not known.", given);
    }
    if (stated && *given && !(chosen && is_same_place(stated, chosen)))
        refuse(RASTER_UNSUPPORTED, "crs", "%s states another CRS, %s. Leave out crs, or correct the file.",
               name, OSRGetName(stated));
    return chosen && (!stated || OSRGetAxesCount(chosen) == 3) ? chosen : stated;
}

double crs_unit_m(OGRSpatialReferenceH crs)
{
    if (!crs || !(OSRIsProjected(crs) || OSRIsLocal(crs)))
        return 0;
    return OSRGetLinearUnits(crs_horizontal_part(crs), NULL);
}

double crs_height_unit_m(OGRSpatialReferenceH crs)
{
    return crs && OSRIsCompound(crs) ? OSRGetTargetLinearUnits(crs, "VERT_CS", NULL) : 0;
}

bool crs_is_above_ellipsoid(OGRSpatialReferenceH crs)
{
    if (!crs || !OSRIsCompound(crs))
        return crs && OSRGetAxesCount(crs) == 3;
    const char *name = OSRGetAttrValue(crs, "VERT_CS", 0), *datum = OSRGetAttrValue(crs, "VERT_DATUM", 0);
    return (name && strcasestr(name, "ellipsoid")) || (datum && strcasestr(datum, "ellipsoid"));
}

bool crs_holds_depths(OGRSpatialReferenceH crs)
{
    OGRAxisOrientation orientation = OAO_Up;
    if (crs && OSRIsCompound(crs))
        OSRGetAxis(crs, NULL, 2, &orientation);
    return orientation == OAO_Down;
}

void crs_write(OGRSpatialReferenceH crs, char wkt[RASTER_MAX_CRS_BYTES])
{
    const char *const options[] = {"FORMAT=WKT2_2019", "MULTILINE=NO", NULL};
    char *text = NULL;
    if (crs && (OSRExportToWktEx(crs, &text, options) != OGRERR_NONE ||
                CPLStrlcpy(wkt, text, RASTER_MAX_CRS_BYTES) >= RASTER_MAX_CRS_BYTES))
        refuse(RASTER_UNSUPPORTED, "",
               "The CRS cannot be used. Save the map with one that has an EPSG code.");
}
