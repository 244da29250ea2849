/* The formats of terrain, and opening one of their files. */
#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_frmts.h>
#include <sys/resource.h>

#include "api/formats/raster/tile.h"

void tile_register_drivers(void)
{
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
    CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
    CPLSetConfigOption("DTED_VERIFY_CHECKSUM", "YES");
    GDALSetCacheMax(64 << 20);
    GDALRegister_GTiff();
    GDALRegister_SRTMHGT();
    GDALRegister_DTED();
    GDALRegister_AAIGrid();
    GDALRegister_USGSDEM();
    GDALRegister_HFA();
    GDALRegister_ENVI();
    GDALRegister_EHdr();
    GDALRegister_XYZ();
}

/* A netCDF-4 file can name any file on this machine as the store of its values, and HDF5 would read it. So
 * from here on no file opens, and PROJ's database is opened first. */
static void forbid_opening_files(void)
{
    OSRImportFromEPSG(OSRNewSpatialReference(NULL), 4326);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) != 0)
        refuse(RASTER_UNSUPPORTED, "", "netCDF cannot be read safely here. Save the map as a GeoTIFF.");
}

static bool is_netcdf(const char *path)
{
    char magic[4] = {0};
    VSILFILE *file = VSIFOpenL(path, "rb");
    if (file) {
        VSIFReadL(magic, 1, sizeof magic, file);
        VSIFCloseL(file);
    }
    return memcmp(magic, "CDF", 3) == 0 || memcmp(magic, "\x89HDF", 4) == 0;
}

/* The driver is registered this late because GDAL tries every driver on the files beside a tile. Its library
 * reads from memory, but not from a zip. */
static const char *prepare_netcdf(const char *path)
{
    forbid_opening_files();
    GDALRegister_netCDF();
    if (!STARTS_WITH(path, INPUT_ZIP))
        return path;
    const char *copy = CPLStrdup(CPLSPrintf("/vsimem/unpacked/%s", path + strlen(INPUT_ZIP "/")));
    CPLCopyFile(copy, path);
    return copy;
}

/* The variables of a netCDF file, or the pages of a TIFF. */
static void check_single_grid(const struct tile *tile)
{
    char **grids = GDALGetMetadata(tile->dataset, "SUBDATASETS");
    if (CSLFetchNameValue(grids, "SUBDATASET_2_DESC"))
        refuse(
            RASTER_UNSUPPORTED, "",
            "%s holds %d grids, such as \"%.80s\" and \"%.80s\". Save the one with the heights by itself, as "
            "gdal_translate does.",
            tile->name, CSLCount(grids) / 2, CSLFetchNameValueDef(grids, "SUBDATASET_1_DESC", ""),
            CSLFetchNameValue(grids, "SUBDATASET_2_DESC"));
}

bool tile_open(struct tile *tile, const char *path, const char *name)
{
    /* ENVI and EHdr take any file that has a .hdr beside it, so they are not shown notes. */
    static const char *const drivers[] = {"GTiff",  "SRTMHGT", "DTED", "AAIGrid", "USGSDEM", "HFA",
                                          "netCDF", "ENVI",    "EHdr", "XYZ",     NULL};
    static const char *const text_drivers[] = {"AAIGrid", "USGSDEM", "XYZ", NULL};
    const char *const *allowed =
        STARTS_WITH(path, INPUT_ZIP) && EQUAL(CPLGetExtension(path), "txt") ? text_drivers : drivers;
    if (is_netcdf(path))
        path = prepare_netcdf(path);
    CPLErrorReset();
    *tile =
        (struct tile){.dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, allowed, NULL, NULL)};
    snprintf(tile->name, sizeof tile->name, "%s", name);
    if (!tile->dataset && EQUAL(CPLGetExtension(path), "xyz"))
        refuse(RASTER_UNSUPPORTED, "",
               "%s is not a regular grid of x, y and z, row after row (%.200s). A point cloud is added by "
               "itself, "
               "with unknown=free.",
               tile->name, CPLGetLastErrorMsg());
    if (tile->dataset)
        check_single_grid(tile);
    return tile->dataset && GDALGetRasterCount(tile->dataset) > 0;
}

bool tile_has_format(const struct tile *tile, const char *driver)
{
    return EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(tile->dataset)), driver);
}
