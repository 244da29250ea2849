#include "api/formats/maps/fill.h"

#include "models/base/memory.h"

/* Lower steps are quays and dunes, and between coarse cells also banks and the edges of woods. */
#define LEAST_FINE_CLIFF_M 8
#define LEAST_COARSE_CLIFF_M 30
#define LEAST_CLIFF_EDGES 2
/* A fill may adjoin a real sea, whose shore then outweighs it. No coast has this many steps this high. */
#define HIGH_CLIFF_M 150
#define LEAST_HIGH_CLIFF_EDGES 32
#define LEVELS (HIGHEST_GROUND_M - LOWEST_GROUND_M + 1)
#define METRES_PER_DEGREE 111e3

/* The edges between the flat cells at one height and higher cells. */
struct flat_border {
    size_t edges, cliffs, high_cliffs;
    float height_m, highest_step_m;
    size_t cell; /* at the highest step */
};

struct fill_search {
    const float *heights;
    float zero_m; /* the height of the file's value 0 */
    double cell_m;
    struct flat_border *borders; /* one for each whole metre of height */
};

/* Looks from a cell to its neighbour at step. ahead and behind count the cells that the grid has each way. */
static void add_edge(struct fill_search *search, const float *cell, ptrdiff_t step, int ahead, int behind)
{
    if (ahead == 0 || !(cell[step] > *cell))
        return;
    bool is_zero = *cell == search->zero_m;
    if (!is_zero && *cell != -999 && *cell != -10000 && !(behind > 0 && cell[-step] == *cell))
        return;
    struct flat_border *border = &search->borders[(int)clamp(*cell - LOWEST_GROUND_M, 0, LEVELS - 1)];
    border->edges++;
    float rise_m = cell[step] - *cell;
    bool levels_off = ahead > 1 && rise_m > 3 * fabsf(cell[2 * step] - cell[step]);
    bool is_steep = rise_m > search->cell_m; /* a coarse sea floor has high steps between its cells */
    if (rise_m < clamp(2 * search->cell_m, LEAST_FINE_CLIFF_M, LEAST_COARSE_CLIFF_M) ||
        !(rise_m > 2 * search->cell_m || (levels_off && (is_zero || is_steep))))
        return;
    border->cliffs++;
    border->high_cliffs += rise_m >= HIGH_CLIFF_M && is_steep && levels_off;
    if (rise_m > border->highest_step_m) {
        border->height_m = *cell;
        border->highest_step_m = rise_m;
        border->cell = (size_t)(cell - search->heights);
    }
}

static bool is_fill(const struct flat_border *border)
{
    return (border->cliffs >= LEAST_CLIFF_EDGES && 2 * border->cliffs >= border->edges) ||
           border->high_cliffs >= LEAST_HIGH_CLIFF_EDGES;
}

/* Roughly: feet count as metres, and a degree is as long as at the equator. */
static double cell_width_m(const struct raster_grid *grid)
{
    double width = greater(vec2_length(grid->layout.column_step), vec2_length(grid->layout.row_step));
    return strstr(grid->crs, "GEOGCRS[") && !strstr(grid->crs, "PROJCRS[") ? width * METRES_PER_DEGREE
                                                                           : width;
}

bool has_no_undeclared_fill(const struct raster_grid *grid, const float *heights, struct fault *fault)
{
    int columns = grid->layout.columns, rows = grid->layout.rows;
    struct raster_scale scale = grid->scale;
    struct fill_search search = {heights, (float)(scale.offset * scale.unit_m), cell_width_m(grid),
                                 NEW(struct flat_border, LEVELS)};
    float highest_fill_m = fmaxf(search.zero_m, 0);
    const float *cell = heights;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++, cell++) {
            if (!(*cell <= highest_fill_m))
                continue;
            bool is_inside = column > 0 && row > 0 && column + 1 < columns && row + 1 < rows;
            if (is_inside && cell[-1] <= *cell && cell[1] <= *cell && cell[-columns] <= *cell &&
                cell[columns] <= *cell)
                continue; /* as nearly all of a sea is */
            add_edge(&search, cell, 1, columns - 1 - column, column);
            add_edge(&search, cell, -1, column, columns - 1 - column);
            add_edge(&search, cell, columns, rows - 1 - row, row);
            add_edge(&search, cell, -columns, row, rows - 1 - row);
        }
    struct flat_border fill = {0};
    for (int level = 0; level < LEVELS; level++)
        if (is_fill(&search.borders[level]) && search.borders[level].cliffs > fill.cliffs)
            fill = search.borders[level];
    free(search.borders);
    if (fill.cliffs == 0)
        return true;
    double value =
        fill.height_m == search.zero_m ? 0 : (fill.height_m / scale.unit_m - scale.offset) / scale.factor;
    return fault_at(
        fault, FAULT_UNSUPPORTED_MAP, "/nodata",
        "Cells with the value %g lie flat behind a step of up to %.0f m, as in row %zu, column %zu, so they "
        "seem to stand for missing data. Give nodata=%g if they do, or nodata=none if they are real ground "
        "or water. Several go between commas.",
        value, fill.highest_step_m, fill.cell / (size_t)columns + 1, fill.cell % (size_t)columns + 1, value);
}
