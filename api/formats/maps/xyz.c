/* A cloud as text: a point a line, with x, y and z in the first three columns or under those headings. */
#include <string.h>

#include "api/formats/maps/cloud.h"
#include "api/formats/maps/lines.h"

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

/* A row of units, or the count of points, may follow the headings. */
static bool is_subtitle(const struct lines *lines)
{
    double number;
    for (int i = 0; i < lines->count; i++)
        if (field_number(lines, i, &number))
            return lines->count == 1;
    return true;
}

/* Moves past titles and headings. True if there are headings, or a row of numbers, if only of two. */
static bool find_first_point(struct lines *lines, const struct map_file *source, int columns[3])
{
    lines_open(lines, source);
    for (int i = 0; i < MAX_TITLE_LINES && lines_next(lines); i++) {
        if (find_headings(lines, columns)) {
            if (lines_next(lines) && is_subtitle(lines))
                lines_next(lines);
            return true;
        }
        if (!is_title(lines))
            return lines->count >= 3 || !is_subtitle(lines);
    }
    return false;
}

bool is_xyz(const struct map_file *source)
{
    struct lines lines;
    int columns[3];
    return !memchr(source->data, 0, source->size < 1024 ? source->size : 1024) &&
           find_first_point(&lines, source, columns);
}

/* Whether the text before the first point has one of these words, bare or in brackets. */
static bool headings_mention(const struct map_file *source, size_t first_point_line, const char *const *words)
{
    struct lines lines;
    lines_open(&lines, source);
    while (lines_next(&lines) && lines.number < first_point_line)
        for (int i = 0; i < lines.count; i++) {
            struct word *field = &lines.fields[i];
            if (field->size > 2 && strchr("([", field->text[0]))
                *field = (struct word){field->text + 1, field->size - 2};
            for (const char *const *word = words; *word; word++)
                if (field_is(&lines, i, *word))
                    return true;
        }
    return false;
}

static bool parse_xyz(const struct map_file *source, struct cloud *cloud, struct fault *fault)
{
    static const char *const angles[] = {"lat", "lon", "lng", "latitude", "longitude", NULL};
    static const char *const units[] = {"mm", "cm", "km", "ft", "feet", "inch", "inches", NULL};
    struct lines lines;
    int columns[3] = {-1, 1, 2};
    find_first_point(&lines, source, columns);
    if (columns[0] < 0 && headings_mention(source, lines.number, angles))
        return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                         "The points are in degrees. Project them to metres, and place the map with anchor.");
    if (!json_object_get(source->options, "unit") && headings_mention(source, lines.number, units))
        return fault_at(fault, FAULT_UNSUPPORTED_MAP, "/unit",
                        "The headings name another unit than metres. Give unit.");
    columns[0] = columns[0] < 0 ? 0 : columns[0];
    for (bool more = lines.count > 0; more; more = lines_next(&lines)) {
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            if (lines.mixes_separators || !field_number(&lines, columns[axis], &point[axis]))
                return lines_refuse(&lines, "a point's x, y and z as numbers", fault);
        if (!cloud_add(cloud, point, fault))
            return false;
    }
    return cloud_is_not_in_degrees(cloud, fault);
}

struct voxel_map *read_xyz(const struct map_file *source, struct fault *fault)
{
    return read_cloud(source, parse_xyz, fault);
}
