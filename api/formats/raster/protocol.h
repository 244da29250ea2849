/* Between Sortie and sortie-raster, the child program that reads rasters with GDAL. The two are built and
 * installed together.
 *
 *     sortie-raster VERSION FILENAME CRS METRES_PER_HEIGHT_UNIT  < file
 *
 * An empty CRS and a unit of 0 leave those to the file. The child writes messages, each a struct
 * raster_message and size bytes: one GRID, any number of ROWs, and END; or at any time a refusal. The parent
 * trusts none of it, since a file may have taken over the child. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "models/world/terrain/terrain.h"

#define RASTER_MAX_CELLS 200000000
#define RASTER_MAX_SIDE 1000000
#define RASTER_MAX_CRS_BYTES 16384
#define RASTER_MAX_SECONDS 120

enum raster_message_type {
    RASTER_GRID = 1,    /* struct raster_grid */
    RASTER_ROW,         /* float heights in metres, from column and row on */
    RASTER_END,         /* nothing */
    RASTER_UNSUPPORTED, /* struct raster_refusal */
    RASTER_TOO_LARGE,   /* the same */
};

struct raster_message {
    uint32_t type, size, column, row;
};

struct raster_grid {
    struct terrain_layout layout;
    uint32_t above_ellipsoid;
    char crs[RASTER_MAX_CRS_BYTES]; /* horizontal, as WKT; empty for local metres */
};

struct raster_refusal {
    char option[32]; /* that would cure it, or empty */
    char detail[600];
};

static inline bool raster_layout_is_sound(struct terrain_layout layout)
{
    double area = fabs(vec2_cross(layout.column_step, layout.row_step));
    return layout.columns >= 2 && layout.rows >= 2 && layout.columns <= RASTER_MAX_SIDE &&
           layout.rows <= RASTER_MAX_SIDE && (double)layout.columns * layout.rows <= RASTER_MAX_CELLS &&
           area > 1e-24 && vec2_length(layout.first) < 1e9 && vec2_length(layout.column_step) < 1e6 &&
           vec2_length(layout.row_step) < 1e6;
}

/* Whether a file's name ends as those of the rasters that we read do. */
static inline bool raster_has_extension(const char *name)
{
    static const char *const extensions[] = {".tif", ".tiff", ".hgt", ".dt0", ".dt1", ".dt2", ".dem"};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}
