/* The CRS of a point cloud. Its points never come here. */
#include <cpl_string.h>

#include "api/formats/raster/crs.h"
#include "api/formats/raster/tile.h"

/* GDAL makes a local CRS in metres of any keys that it cannot use, so only WKT is believed to state one. */
static OGRSpatialReferenceH read_statement(struct input_file file)
{
    struct tile tile;
    if (file.size > 4 && memcmp(file.data, "II*", 4) == 0) {
        tile_register_drivers();
        input_mount(file, "/vsimem/keys.tif");
        OGRSpatialReferenceH crs =
            tile_open(&tile, "/vsimem/keys.tif", "") ? GDALGetSpatialRef(tile.dataset) : NULL;
        return crs_is_on_earth(crs) ? crs : NULL;
    }
    char *wkt = strndup((const char *)file.data, file.size);
    OGRSpatialReferenceH crs = OSRNewSpatialReference(wkt);
    free(wkt);
    return crs;
}

void send_cloud_crs(struct input_file file, char **arguments)
{
    OGRSpatialReferenceH stated = read_statement(file);
    OGRSpatialReferenceH crs =
        strcmp(arguments[0], "local") == 0 ? NULL : crs_choose(stated, arguments[0], "The file");
    OGRSpatialReferenceH units = crs ? crs : stated;
    if (crs_holds_depths(units))
        refuse(RASTER_UNSUPPORTED, "", "The file holds depths, not heights.");
    struct cloud_crs answer = {crs_unit_m(units), crs_height_unit_m(units), crs && OSRIsGeographic(crs),
                               crs_is_above_ellipsoid(crs)};
    OGRSpatialReferenceH horizontal = crs ? crs_horizontal_part(crs) : NULL;
    if (horizontal && answer.unit_m > 0 && answer.unit_m != 1) {
        OSRSetLinearUnitsAndUpdateParameters(horizontal, SRS_UL_METER, 1);
        OSRSetProjCS(horizontal, CPLSPrintf("%.200s, in metres", OSRGetName(crs)));
    }
    crs_write(horizontal, answer.wkt);
    send_message((struct raster_message){RASTER_CRS, sizeof answer}, &answer);
}
