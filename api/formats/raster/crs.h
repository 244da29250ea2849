/* What a CRS says of positions and heights. Each function but crs_horizontal_part() also takes NULL. */
#pragma once

#include <ogr_srs_api.h>

#include "api/formats/raster/protocol.h"
#include "api/formats/raster/sandbox.h"

bool crs_is_on_earth(OGRSpatialReferenceH crs);
/* From the CRS that a file states and the option crs, which may be empty. Refuses a contradiction. NULL if
 * neither is on the Earth. name is the file's. */
OGRSpatialReferenceH crs_choose(OGRSpatialReferenceH stated, const char *given, const char *name);
OGRSpatialReferenceH crs_horizontal_part(OGRSpatialReferenceH crs);
/* These are 0 where the CRS states no such length. */
double crs_unit_m(OGRSpatialReferenceH crs);
double crs_height_unit_m(OGRSpatialReferenceH crs);
bool crs_is_above_ellipsoid(OGRSpatialReferenceH crs);
bool crs_holds_depths(OGRSpatialReferenceH crs);
void crs_write(OGRSpatialReferenceH crs, char wkt[RASTER_MAX_CRS_BYTES]);
