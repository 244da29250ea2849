/* A cloud as text: a point a line, with x, y and z in the first three columns or under those headings. */
#include <string.h>

#include "api/formats/maps/cloud.h"
#include "api/formats/maps/lines.h"
#include "models/base/memory.h"

#define MAX_TITLE_LINES 30

static bool is_separated_from_last(const struct lines *lines, int field)
{
    struct word last = lines->fields[field - 1];
    for (const char *at = last.text + last.size; at < lines->fields[field].text; at++)
        if (strchr(",;|\t", *at))
            return true;
    return false;
}

/* A heading may be several words, as "Point ID" and "x (m)" are. */
static bool find_headings(const struct lines *lines, int columns[3])
{
    static const char *const names[3][3] = {
        {"x", "//x", "easting"}, {"y", "y", "northing"}, {"z", "height", "elevation"}};
    bool has_separators = false;
    for (int i = 1; i < lines->count; i++)
        has_separators |= is_separated_from_last(lines, i);
    int found[3] = {-1, -1, -1}, first = field_is(lines, 0, "//"), column = -1;
    for (int i = first; i < lines->count; i++) {
        if (i > first && (has_separators ? !is_separated_from_last(lines, i)
                                         : strchr("([", *lines->fields[i].text) != NULL))
            continue;
        column++;
        for (int n = 0; n < 9; n++)
            if (found[n / 3] < 0 && field_is(lines, i, names[n / 3][n % 3]))
                found[n / 3] = column;
    }
    if (found[0] < 0 || found[1] < 0 || found[2] < 0)
        return false;
    memcpy(columns, found, sizeof found);
    return true;
}

static bool is_title(const struct lines *lines)
{
    double number;
    return lines->count == 1 || (!field_number(lines, 0, &number) && !field_number(lines, 1, &number)) ||
           (!field_number(lines, 0, &number) && !field_number(lines, 2, &number));
}

/* Moves past titles, headings, and the count that begins a .pts file. */
static bool find_first_point(struct lines *lines, const struct map_source *source, int columns[3])
{
    lines_open(lines, source);
    for (int i = 0; i < MAX_TITLE_LINES && lines_next(lines); i++) {
        /* CloudCompare may put the count after the headings. */
        if (find_headings(lines, columns))
            return lines_next(lines) && (lines->count > 1 || lines_next(lines));
        if (!is_title(lines))
            return true;
    }
    return false;
}

bool is_xyz(const struct map_source *source)
{
    struct lines lines;
    int columns[3] = {0, 1, 2};
    double number;
    return !memchr(source->data, 0, source->size < 1024 ? source->size : 1024) &&
           find_first_point(&lines, source, columns) && lines.count >= 3 &&
           field_number(&lines, columns[1], &number);
}

static bool has_headings_in_degrees(const struct map_source *source)
{
    static const char *const headings[] = {"lat", "lon", "lng", "latitude", "longitude"};
    struct lines lines;
    lines_open(&lines, source);
    for (int i = 0; i < MAX_TITLE_LINES && lines_next(&lines) && is_title(&lines); i++)
        for (int field = 0; field < 2; field++)
            for (size_t h = 0; h < COUNT(headings); h++)
                if (field_is(&lines, field, headings[h]))
                    return true;
    return false;
}

static bool parse_xyz(const struct map_source *source, struct cloud *cloud, struct fault *fault)
{
    if (has_headings_in_degrees(source))
        return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                         "The points are in degrees. Project them to metres, and place the map with anchor.");
    struct lines lines;
    int columns[3] = {0, 1, 2};
    for (bool more = find_first_point(&lines, source, columns); more; more = lines_next(&lines)) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            if (lines.mixes_separators || !field_number(&lines, columns[axis], &point[axis]))
                return lines_refuse(&lines, "a point's x, y and z as numbers", fault);
        if (!cloud_add(cloud, point, fault))
            return false;
    }
    return true;
}

struct voxel_map *read_xyz(const struct map_source *source, struct fault *fault)
{
    return read_cloud(source, parse_xyz, fault);
}
