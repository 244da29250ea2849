/* The rasters of one upload, joined into one grid. */
#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <regex.h>

#include "api/formats/raster/crs.h"
#include "api/formats/raster/tile.h"
#include "models/base/memory.h"

#define MAX_TILES 256
/* A map of more than SMALL_MAP_CELLS may not have more cells than this for each byte of its file. */
#define MAX_CELLS_PER_BYTE 4096
#define SMALL_MAP_CELLS 16e6

struct tiles {
    struct tile *items;
    size_t count, capacity;
};

/* An SRTM tile has no header: its name says where it is. */
static const char *path_for(const char *filename)
{
    if (EQUAL(CPLGetExtension(filename), "xyz"))
        return "/vsimem/upload.xyz";
    if (!EQUAL(CPLGetExtension(filename), "hgt"))
        return "/vsimem/upload";
    regex_t pattern;
    regmatch_t match;
    regcomp(&pattern, "[NS][0-8][0-9][EW][01][0-9][0-9]", REG_EXTENDED | REG_ICASE);
    const char *name = CPLGetFilename(filename);
    if (regexec(&pattern, name, 1, &match, 0) != 0)
        refuse(
            RASTER_UNSUPPORTED, "filename",
            "An SRTM tile is placed by its name. Give the filename that it came with, such as N46E007.hgt.");
    regfree(&pattern);
    return CPLStrdup(CPLSPrintf("/vsimem/%.7s.hgt", name + match.rm_so));
}

static bool has_extension(const char *name, const char *extensions)
{
    return strcasestr(extensions, CPLSPrintf("|%.20s|", CPLGetExtension(name))) != NULL;
}

static bool is_raw(const char *name)
{
    return has_extension(name, "|bil|bip|bsq|flt|");
}

/* Copies NAME.hdr, NAME.tif.msk and the like from beside a local file, and returns where GDAL finds them. */
static const char *mount_side_files(const char *local_path)
{
    char *stem = CPLStrdup(CPLSPrintf("%.255s.", CPLGetBasename(local_path)));
    char *folder = CPLStrdup(CPLGetDirname(local_path));
    for (char **name = VSIReadDir(folder); name && *name; name++)
        if (STARTS_WITH(*name, stem) && has_extension(*name, "|hdr|prj|xml|msk|wld|tfw|tifw|blw|"))
            CPLCopyFile(CPLFormFilename("/vsimem", *name, NULL), CPLFormFilename(folder, *name, NULL));
    return CPLStrdup(CPLFormFilename("/vsimem", CPLGetFilename(local_path), NULL));
}

static void open_single(struct tiles *tiles, const char *filename, const char *local_path,
                        struct input_file file)
{
    const char *path =
        *local_path && !has_extension(filename, "|hgt|") ? mount_side_files(local_path) : path_for(filename);
    input_mount(file, path);
    struct tile tile;
    if (!tile_open(&tile, path, "The file"))
        refuse(RASTER_UNSUPPORTED, "",
               is_raw(filename)
                   ? "This format needs its .hdr beside it. To upload it, zip it with its .hdr and "
                     ".prj, and add the zip."
                   : "The file is cut short, damaged, or not a " RASTER_FORMATS ".");
    PUSH(tiles, tile);
}

/* Downloads come with notes, previews and masks, which are passed over. A tile never is. */
static void open_zip(struct tiles *tiles, struct input_file file)
{
    for (char **entry = input_list_zip(file); entry && *entry; entry++) {
        const char *name = CPLGetFilename(*entry);
        if (name[0] == '.' || !name[0])
            continue;
        if (has_extension(name, "|zip|gz|"))
            refuse(RASTER_UNSUPPORTED, "", "The zip holds another archive, %.80s. Unpack that first.", name);
        if (has_extension(name, "|las|laz|ply|pcd|bt|3dmap|"))
            refuse(RASTER_UNSUPPORTED, "",
                   "The zip holds %.80s. Voxel maps and point clouds must be unpacked first.", name);
        if (!raster_has_extension(name) && !has_extension(name, "|asc|xyz|txt|"))
            continue;
        struct tile tile;
        bool opened = tile_open(&tile, CPLStrdup(CPLSPrintf(INPUT_ZIP "/%s", *entry)), name);
        if (!opened && !EQUAL(CPLGetExtension(name), "txt"))
            refuse(RASTER_UNSUPPORTED, "", "%s in the zip is cut short, damaged or misnamed%s.", tile.name,
                   is_raw(name) ? ", or lacks its .hdr" : "");
        if (opened && !tile_is_picture(&tile))
            PUSH(tiles, tile);
        if (tiles->count > MAX_TILES)
            refuse(RASTER_TOO_LARGE, "", "The zip holds more than %d tiles.", MAX_TILES);
    }
    if (tiles->count == 0)
        refuse(RASTER_UNSUPPORTED, "",
               "The zip is damaged, or holds no elevation model. Pictures are not read.");
}

/* Where a cell of the tile lies in the grid of another layout, in columns and rows. */
static struct vec2 in_grid(struct terrain_layout grid, struct terrain_layout tile, int column, int row)
{
    struct vec2 offset =
        vec2_add(vec2_sub(tile.first, grid.first),
                 vec2_add(vec2_scale(tile.column_step, column), vec2_scale(tile.row_step, row)));
    double area = vec2_cross(grid.column_step, grid.row_step);
    return (struct vec2){vec2_cross(offset, grid.row_step) / area,
                         vec2_cross(grid.column_step, offset) / area};
}

static void place_tile(struct tile *tile, const struct tile *first)
{
    bool is_same_crs = tile->crs && first->crs ? OSRIsSame(tile->crs, first->crs) : tile->crs == first->crs;
    if (!is_same_crs || tile->above_ellipsoid != first->above_ellipsoid)
        refuse(RASTER_UNSUPPORTED, "", "%s and %s are in different CRSs. Add them as separate maps.",
               first->name, tile->name);
    struct terrain_layout layout = tile->layout;
    if (tile->crs && OSRIsGeographic(tile->crs)) /* neighbours across the antimeridian */
        layout.first.x -= 360 * round((layout.first.x - first->layout.first.x) / 360);
    struct vec2 at = in_grid(first->layout, layout, 0, 0);
    at = (struct vec2){round(at.x), round(at.y)};
    for (int corner = 0; corner < 4; corner++) {
        int column = corner & 1 ? layout.columns : 0, row = corner & 2 ? layout.rows : 0;
        struct vec2 expected = {at.x + column, at.y + row};
        if (!(vec2_distance(in_grid(first->layout, layout, column, row), expected) < 0.01))
            refuse(RASTER_UNSUPPORTED, "",
                   "The cells of %s and %s are not on one grid, and heights are never resampled. Merge the "
                   "tiles first, or add them as separate maps.",
                   first->name, tile->name);
    }
    if (vec2_length(at) > RASTER_MAX_SIDE)
        refuse(RASTER_TOO_LARGE, "", "%s and %s are too far apart for one map.", first->name, tile->name);
    tile->column = (int)at.x;
    tile->row = (int)at.y;
}

/* Two layers of one place, such as heights and their accuracy, are not tiles. */
static void check_overlap(const struct tile *a, const struct tile *b)
{
    double columns = lesser((double)a->column + a->layout.columns, (double)b->column + b->layout.columns) -
                     greater(a->column, b->column);
    double rows =
        lesser((double)a->row + a->layout.rows, (double)b->row + b->layout.rows) - greater(a->row, b->row);
    double smaller =
        lesser((double)a->layout.columns * a->layout.rows, (double)b->layout.columns * b->layout.rows);
    if (columns > 0 && columns * rows > smaller / 2)
        refuse(RASTER_UNSUPPORTED, "",
               "%s and %s cover the same ground. Keep only the one that holds the heights.", a->name,
               b->name);
}

static void check_size(struct vec2 size, size_t file_size)
{
    if (size.x * size.y > RASTER_MAX_CELLS || greater(size.x, size.y) > RASTER_MAX_SIDE)
        refuse(RASTER_TOO_LARGE, "",
               "The map would have %.0f x %.0f cells, and the limit is %d in all and %d a side. Cut out the "
               "area of the flight.",
               size.x, size.y, RASTER_MAX_CELLS, RASTER_MAX_SIDE);
    if (size.x * size.y > greater(SMALL_MAP_CELLS, MAX_CELLS_PER_BYTE * (double)file_size))
        refuse(RASTER_TOO_LARGE, "",
               "A file of %zu bytes would expand to %.0f x %.0f cells, and the limit is %d cells a byte.",
               file_size, size.x, size.y, MAX_CELLS_PER_BYTE);
}

/* The grid round all tiles. Whatever they leave uncovered is void. */
static struct terrain_layout join_tiles(struct tiles *tiles, size_t file_size)
{
    struct vec2 low = {0}, high = {0};
    for (size_t i = 0; i < tiles->count; i++) {
        struct tile *tile = &tiles->items[i];
        if (i > 0)
            place_tile(tile, &tiles->items[0]);
        for (size_t j = 0; j < i; j++)
            check_overlap(&tiles->items[j], tile);
        low = (struct vec2){lesser(low.x, tile->column), lesser(low.y, tile->row)};
        high = (struct vec2){greater(high.x, (double)tile->column + tile->layout.columns),
                             greater(high.y, (double)tile->row + tile->layout.rows)};
    }
    check_size(vec2_sub(high, low), file_size);
    for (size_t i = 0; i < tiles->count; i++) {
        tiles->items[i].column -= (int)low.x;
        tiles->items[i].row -= (int)low.y;
    }
    struct terrain_layout whole = tiles->items[0].layout;
    whole.first = vec2_add(whole.first,
                           vec2_add(vec2_scale(whole.column_step, low.x), vec2_scale(whole.row_step, low.y)));
    whole.columns = (int)(high.x - low.x);
    whole.rows = (int)(high.y - low.y);
    if (!raster_layout_is_sound(whole))
        refuse(RASTER_UNSUPPORTED, "", "A map needs at least 2 x 2 cells, with a real position and size.");
    return whole;
}

static void send_grid(struct tiles *tiles, size_t file_size)
{
    const struct tile *first = &tiles->items[0];
    struct raster_grid grid = {join_tiles(tiles, file_size), first->scale, first->above_ellipsoid};
    crs_write(first->crs, grid.crs);
    send_message((struct raster_message){RASTER_GRID, sizeof grid}, &grid);
}

void send_raster(struct input_file file, char **arguments)
{
    tile_register_drivers();
    struct tiles tiles = {0};
    if (input_is_zip(file))
        open_zip(&tiles, file);
    else
        open_single(&tiles, arguments[0], arguments[4], file);
    struct raster_options options = {arguments[1], strtod(arguments[2], NULL)};
    for (char **word = CSLTokenizeString(arguments[3]); *word && options.nodata_count < RASTER_MAX_NODATA;
         word++)
        options.nodata[options.nodata_count++] = (float)strtod(*word, NULL);
    for (size_t i = 0; i < tiles.count; i++)
        tile_interpret(&tiles.items[i], &options);
    send_grid(&tiles, file.size);
    for (size_t i = 0; i < tiles.count; i++) {
        tile_check_text(&tiles.items[i], &options);
        tile_send_rows(&tiles.items[i], &options);
    }
}
