#include "api/formats/raster/tile.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_frmts.h>

#include "models/base/memory.h"

#define LOWEST_GROUND_M (-12000)
#define HIGHEST_GROUND_M 9000
#define STRIP_CELLS (4 << 20)

void tile_register_drivers(void)
{
    CPLSetErrorHandler(CPLQuietErrorHandler);
    CPLSetConfigOption("GDAL_PAM_ENABLED", "NO");
    CPLSetConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
    CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
    CPLSetConfigOption("DTED_VERIFY_CHECKSUM", "YES");
    GDALSetCacheMax(64 << 20);
    GDALRegister_GTiff();
    GDALRegister_SRTMHGT();
    GDALRegister_DTED();
    GDALRegister_AAIGrid();
    GDALRegister_USGSDEM();
}

bool tile_open(struct tile *tile, const char *path, const char *name)
{
    static const char *const drivers[] = {"GTiff", "SRTMHGT", "DTED", "AAIGrid", "USGSDEM", NULL};
    *tile =
        (struct tile){.dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL)};
    snprintf(tile->name, sizeof tile->name, "%s", name);
    return tile->dataset && GDALGetRasterCount(tile->dataset) > 0;
}

static GDALRasterBandH height_band(const struct tile *tile)
{
    return GDALGetRasterBand(tile->dataset, 1);
}

bool tile_is_picture(const struct tile *tile)
{
    int bands = GDALGetRasterCount(tile->dataset);
    if (bands == 2 && GDALGetRasterColorInterpretation(GDALGetRasterBand(tile->dataset, 2)) == GCI_AlphaBand)
        bands = 1;
    GDALDataType type = GDALGetRasterDataType(height_band(tile));
    return bands != 1 || GDALGetDataTypeSizeBits(type) <= 8 || GDALDataTypeIsComplex(type);
}

/* GDAL's transform is to a cell's outer corner, also in files that say pixel-is-point. */
static void find_layout(struct tile *tile)
{
    double to_crs[6];
    if (GDALGetGeoTransform(tile->dataset, to_crs) != CE_None)
        refuse(RASTER_UNSUPPORTED, "",
               "%s states no position or cell size. Save it as a georeferenced GeoTIFF.", tile->name);
    tile->layout = (struct terrain_layout){
        .columns = GDALGetRasterXSize(tile->dataset),
        .rows = GDALGetRasterYSize(tile->dataset),
        .first = {to_crs[0] + (to_crs[1] + to_crs[2]) / 2, to_crs[3] + (to_crs[4] + to_crs[5]) / 2},
        .column_step = {to_crs[1], to_crs[4]},
        .row_step = {to_crs[2], to_crs[5]}};
    int width, height;
    GDALGetBlockSize(height_band(tile), &width, &height);
    if ((double)width * height > RASTER_MAX_CELLS)
        refuse(RASTER_TOO_LARGE, "", "%s has blocks of %d x %d cells, and the limit is %d in all.",
               tile->name, width, height, RASTER_MAX_CELLS);
}

static OGRSpatialReferenceH horizontal_part(OGRSpatialReferenceH crs)
{
    OGRSpatialReferenceH horizontal = OSRClone(crs);
    OSRDemoteTo2D(horizontal, NULL);
    return horizontal;
}

static bool is_same_place(OGRSpatialReferenceH a, OGRSpatialReferenceH b)
{
    const char *const options[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", NULL};
    return OSRIsSameEx(horizontal_part(a), horizontal_part(b), options);
}

/* With its vertical part, if it has one. NULL for local metres. */
static OGRSpatialReferenceH find_crs(const struct tile *tile, const char *given)
{
    OGRSpatialReferenceH stated = GDALGetSpatialRef(tile->dataset), chosen = NULL;
    if (stated && !OSRIsGeographic(stated) && !OSRIsProjected(stated))
        stated = NULL;
    if (!stated && !*given)
        refuse(RASTER_UNSUPPORTED, "crs",
               "%s states no CRS. Its first cell is at %.10g, %.10g and %.3g wide. Give crs: EPSG:4326 for "
               "WGS 84 degrees, the code of its projection, or local for metres that are not on the Earth.",
               tile->name, tile->layout.first.x, tile->layout.first.y, vec2_length(tile->layout.column_step));
    if (*given && strcmp(given, "local") != 0) {
        chosen = OSRNewSpatialReference(NULL);
        if (OSRSetFromUserInput(chosen, given) != OGRERR_NONE)
            refuse(RASTER_UNSUPPORTED, "crs", "The crs %s is not known.", given);
    }
    if (stated && *given && !(chosen && is_same_place(stated, chosen)))
        refuse(RASTER_UNSUPPORTED, "crs", "%s states another CRS, %s. Leave out crs, or correct the file.",
               tile->name, OSRGetName(stated));
    return chosen && (!stated || OSRGetAxesCount(chosen) == 3) ? chosen : stated;
}

/* 0 where the band names none. */
static double band_unit_m(const struct tile *tile)
{
    static const struct {
        const char *names;
        double metres;
    } units[] = {{"||unknown|unspecified|none|", 0},
                 {"|m|metre|metres|meter|meters|", 1},
                 {"|ft|foot|feet|international foot|", 0.3048},
                 {"|us survey foot|us survey feet|us-ft|ftus|foot_us|us_survey_foot|", 1200.0 / 3937},
                 {"|dm|decimetre|decimeter|", 0.1},
                 {"|cm|centimetre|centimeter|", 0.01},
                 {"|mm|millimetre|millimeter|", 0.001}};
    const char *name = GDALGetRasterUnitType(height_band(tile));
    for (size_t i = 0; i < COUNT(units); i++)
        if (strcasestr(units[i].names, CPLSPrintf("|%.40s|", name)))
            return units[i].metres;
    refuse(RASTER_UNSUPPORTED, "height_unit",
           "%s gives its values in \"%.40s\". If they are heights, give height_unit.", tile->name, name);
}

static double find_height_unit_m(const struct tile *tile, OGRSpatialReferenceH crs)
{
    double band_m = band_unit_m(tile);
    double vertical_m = crs && OSRIsCompound(crs) ? OSRGetTargetLinearUnits(crs, "VERT_CS", NULL) : 0;
    if (band_m > 0 && vertical_m > 0 && fabs(band_m / vertical_m - 1) > 1e-3)
        refuse(RASTER_UNSUPPORTED, "height_unit",
               "The band and the vertical CRS of %s state different units of height. Give height_unit.",
               tile->name);
    if (band_m > 0 || vertical_m > 0)
        return band_m > 0 ? band_m : vertical_m;
    if (crs && OSRIsProjected(crs) && OSRGetLinearUnits(crs, NULL) != 1)
        refuse(RASTER_UNSUPPORTED, "height_unit",
               "%s has x and y in feet or another unit than metres, and does not say what its heights are "
               "in. Give height_unit: m, ft or us-ft.",
               tile->name);
    return 1;
}

static bool is_above_ellipsoid(const struct tile *tile, OGRSpatialReferenceH crs)
{
    if (!OSRIsCompound(crs))
        return OSRGetAxesCount(crs) == 3;
    OGRAxisOrientation orientation = OAO_Up;
    OSRGetAxis(crs, NULL, 2, &orientation);
    if (orientation == OAO_Down)
        refuse(RASTER_UNSUPPORTED, "", "%s holds depths, not heights.", tile->name);
    const char *name = OSRGetAttrValue(crs, "VERT_CS", 0), *datum = OSRGetAttrValue(crs, "VERT_DATUM", 0);
    return (name && strcasestr(name, "ellipsoid")) || (datum && strcasestr(datum, "ellipsoid"));
}

void tile_interpret(struct tile *tile, const struct raster_options *options)
{
    if (tile_is_picture(tile))
        refuse(RASTER_UNSUPPORTED, "",
               "%s is a picture, not an elevation model: it has %d band(s) of %d bits. Heights are one band "
               "of 16 bits or more.",
               tile->name, GDALGetRasterCount(tile->dataset),
               GDALGetDataTypeSizeBits(GDALGetRasterDataType(height_band(tile))));
    find_layout(tile);
    OGRSpatialReferenceH crs = find_crs(tile, options->crs);
    tile->height_unit_m = options->height_unit_m > 0 ? options->height_unit_m : find_height_unit_m(tile, crs);
    tile->above_ellipsoid = crs && is_above_ellipsoid(tile, crs);
    tile->crs = crs ? horizontal_part(crs) : NULL;
}

struct decoding {
    double no_data, scale, offset;
};

/* Many files use these marks for voids and do not declare them. */
static bool is_usual_void(double raw, double height_m, struct decoding decoding)
{
    bool is_mark = raw == -9999 || raw == -32767 || raw == -32768 || raw == 32767 || raw == 65535 ||
                   raw == -99999 || raw == -999999 || fabs(raw) > 2e9;
    return is_mark &&
           ((raw < 0 && decoding.scale == 1) || height_m < LOWEST_GROUND_M || height_m > HIGHEST_GROUND_M);
}

static float height_of(const struct tile *tile, double raw, struct decoding decoding)
{
    if (raw == decoding.no_data || !isfinite(raw))
        return NAN;
    double height_m = (raw * decoding.scale + decoding.offset) * tile->height_unit_m;
    if (fabs(raw) >= 9999 && is_usual_void(raw, height_m, decoding))
        return NAN;
    if (!(height_m >= LOWEST_GROUND_M && height_m <= HIGHEST_GROUND_M))
        refuse(RASTER_UNSUPPORTED, "height_unit",
               "%s holds a height of %.6g m, which no ground has. Give height_unit if it is in feet, or "
               "declare %.10g as the file's no-data value.",
               tile->name, height_m, raw);
    return (float)height_m;
}

static struct decoding decoding_of(GDALRasterBandH band)
{
    int has_no_data;
    double no_data = GDALGetRasterNoDataValue(band, &has_no_data);
    if (GDALGetRasterDataType(band) == GDT_Float32)
        no_data = GDALAdjustValueToDataType(GDT_Float32, no_data, NULL, NULL);
    return (struct decoding){has_no_data ? no_data : NAN, GDALGetRasterScale(band, NULL),
                             GDALGetRasterOffset(band, NULL)};
}

static void read_strip(const struct tile *tile, GDALRasterBandH band, int first, int rows, double *out)
{
    int columns = tile->layout.columns;
    if (GDALRasterIO(band, GF_Read, 0, first, columns, rows, out, columns, rows, GDT_Float64, 0, 0) !=
        CE_None)
        refuse(RASTER_UNSUPPORTED, "",
               "%s is cut short or damaged, at row %d or after. Fetch or save it again.", tile->name,
               first + 1);
}

void tile_send_rows(const struct tile *tile)
{
    GDALRasterBandH band = height_band(tile);
    tile_check_ascii_grid(tile);
    struct decoding decoding = decoding_of(band);
    int columns = tile->layout.columns, block_width, block_height;
    GDALGetBlockSize(band, &block_width, &block_height);
    int strip_rows = (int)clamp(block_height, 1, (double)STRIP_CELLS / columns);
    double *raw = NEW(double, (size_t)strip_rows *columns);
    double *mask = GDALGetMaskFlags(band) & GMF_PER_DATASET ? NEW(double, (size_t)strip_rows *columns) : NULL;
    float *heights = NEW(float, columns);
    for (int row = 0; row < tile->layout.rows; row++) {
        size_t at = (size_t)(row % strip_rows) * columns;
        int rows = (int)lesser(strip_rows, tile->layout.rows - row);
        if (at == 0)
            read_strip(tile, band, row, rows, raw);
        if (at == 0 && mask)
            read_strip(tile, GDALGetMaskBand(band), row, rows, mask);
        for (int column = 0; column < columns; column++, at++)
            heights[column] = mask && mask[at] == 0 ? NAN : height_of(tile, raw[at], decoding);
        send_message(
            (struct raster_message){RASTER_ROW, columns * sizeof(float), tile->column, tile->row + row},
            heights);
    }
    GDALFlushRasterCache(band);
    free(raw);
    free(mask);
    free(heights);
}
