/* Between Sortie and sortie-raster, the child program that reads uploads with GDAL. The two are built and
 * installed together.
 *
 *     sortie-raster VERSION TASK ARGUMENT...  < file
 *
 * The child writes messages, each a struct raster_message and size bytes: those of its task and then END, or
 * at any time a refusal. The parent trusts none of it, since a file may have taken over the child. */
#pragma once

#include <stdint.h>

#define RASTER_MAX_SECONDS 120

enum raster_message_type {
    RASTER_GRID = 1,    /* struct raster_grid */
    RASTER_ROW,         /* float heights in metres, from column and row on */
    RASTER_CRS,         /* struct cloud_crs */
    RASTER_END,         /* nothing */
    RASTER_UNSUPPORTED, /* struct raster_refusal */
    RASTER_TOO_LARGE,   /* the same */
    RASTER_FEATURE,     /* a GeoJSON Feature, as text */
};

struct raster_message {
    uint32_t type, size, column, row;
};

struct raster_refusal {
    char option[32]; /* that would cure it, or empty */
    char detail[600];
};
