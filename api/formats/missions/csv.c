/* CSV with a header row, as Sortie writes it and as spreadsheets save it again: with any of three separators,
 * quotes, rows above the header, and decimal commas where they cannot be thousands separators. */
#include <ctype.h>
#include <string.h>

#include "api/formats/missions/reading.h"
#include "models/base/memory.h"

enum { FIELDS_MAX = 128, FIELD_SIZE = 48, ROWS_ABOVE_HEADER_MAX = 30 };

struct row {
    const char *rest; /* of the file */
    char separator;
    int line;
    size_t count; /* up to the last field that is not empty */
    char fields[FIELDS_MAX][FIELD_SIZE];
};

/* Heights in the order in which they are preferred. */
enum column { LAT, LON, X, Y, AMSL, Z, AGL, ABOVE_HOME, HEIGHT, COLUMN_COUNT };

static const struct {
    const char *names;
    enum height_frame frame;
} columns[COLUMN_COUNT] = {
    [LAT] = {" lat latitude "},
    [LON] = {" lon lng long longitude "},
    [X] = {" x "},
    [Y] = {" y "},
    [AMSL] = {" amsl msl altamsl altitudeamsl altitudemsl ", FRAME_AMSL},
    [Z] = {" z ", FRAME_MAP},
    [AGL] = {" agl altagl altitudeagl heightagl ", FRAME_TERRAIN},
    [ABOVE_HOME] = {" abovehome relative relativealt ", FRAME_RELATIVE},
    [HEIGHT] = {" alt altitude height ele elevation ", FRAME_NONE},
};

struct table {
    int fields[COLUMN_COUNT]; /* -1 where absent */
    size_t width;
    enum column height;
    int point_line, comma_line; /* the first with a number that has that mark */
    bool has_sure_comma;        /* one that cannot separate thousands */
};

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* A field that is too long ends in '~', so that it is no number. */
static const char *read_field(const char *at, char separator, char *field)
{
    size_t size = 0;
    while (is_blank(*at) && *at != separator)
        at++;
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && (is_quoted || (*at != separator && *at != '\r' && *at != '\n')); at++) {
        if (is_quoted && *at == '"' && *++at != '"') {
            is_quoted = false;
            at--;
        } else if (size < FIELD_SIZE - 1) {
            field[size++] = *at;
        } else {
            field[size - 1] = '~';
        }
    }
    while (size > 0 && is_blank(field[size - 1]))
        size--;
    field[size] = '\0';
    return at;
}

static bool next_row(struct row *row)
{
    for (row->count = 0; row->count == 0 && *row->rest; row->line++) {
        const char *at = row->rest;

        for (size_t i = 0; *at && *at != '\r' && *at != '\n'; i++) {
            char spare[FIELD_SIZE], *field = i < FIELDS_MAX ? row->fields[i] : spare;
            at = read_field(at, row->separator, field);
            row->count = *field ? i + 1 : row->count;
            at += *at == row->separator;
        }
        row->rest = at + (at[0] == '\r' && at[1] == '\n') + (*at != '\0');
    }
    return row->count > 0;
}

/* By its letters and digits alone, with or without a unit that is ours. */
static int column_named(const char *title)
{
    static const char *const units[] = {"", "m", "metres", "meters", "deg", "degrees"};
    char word[FIELD_SIZE + 2] = " ";
    size_t size = 1;
    for (; *title; title++)
        if (isalnum((unsigned char)*title))
            word[size++] = (char)tolower((unsigned char)*title);
    for (size_t unit = 0; unit < COUNT(units); unit++) {
        size_t unit_size = strlen(units[unit]);
        if (size <= unit_size + 1 || strcmp(word + size - unit_size, units[unit]) != 0)
            continue;
        char stem[sizeof word] = {0};
        memcpy(stem, word, size - unit_size);
        stem[size - unit_size] = ' ';
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (strstr(columns[column].names, stem))
                return column;
    }
    return -1;
}

/* *repeated becomes the title of a column that stands twice. */
static bool read_header(const struct row *row, struct table *table, const char **repeated)
{
    *table = (struct table){.width = row->count, .height = AMSL};
    *repeated = NULL;
    memset(table->fields, -1, sizeof table->fields);
    for (size_t i = 0; i < row->count && i < FIELDS_MAX; i++) {
        int column = column_named(row->fields[i]);
        if (column >= 0 && table->fields[column] >= 0)
            *repeated = row->fields[i];
        if (column >= 0)
            table->fields[column] = (int)i;
    }
    while (table->height < HEIGHT && table->fields[table->height] < 0)
        table->height++;
    const int *fields = table->fields;
    return (fields[LAT] >= 0 && fields[LON] >= 0) || (fields[X] >= 0 && fields[Y] >= 0);
}

static bool find_header(const char *text, struct row *row, struct table *table, struct fault *fault)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        row->rest = text;
        row->separator = *separator;
        row->line = 0;
        const char *repeated;
        while (row->line <= ROWS_ABOVE_HEADER_MAX && next_row(row))
            if (read_header(row, table, &repeated))
                return !repeated ||
                       unreadable(fault, "Line %d has two columns for \"%s\".", row->line, repeated);
    }
    return unreadable(fault, "The file has no header row that names lat and lon, or x and y, with commas, "
                             "semicolons or tabs between the columns.");
}

static bool read_number(struct row *row, struct table *table, enum column column, double *number,
                        struct fault *fault)
{
    *number = NAN;
    if (table->fields[column] < 0)
        return true;
    char *field = (size_t)table->fields[column] < row->count ? row->fields[table->fields[column]] : "";
    char *comma = strchr(field, ',');
    if (strchr(field, '.') && !table->point_line)
        table->point_line = row->line;
    if (comma) {
        table->comma_line = table->comma_line ? table->comma_line : row->line;
        table->has_sure_comma |= strlen(comma + 1) != 3 || column <= LON;
        *comma = '.';
    }
    if (number_from_text(field, number))
        return true;
    if (comma)
        *comma = ',';
    return unreadable(fault, "Line %d has \"%s\" in column %d, where a plain number belongs.", row->line,
                      field, table->fields[column] + 1);
}

static bool read_row(struct row *row, struct table *table, struct items *items, struct fault *fault)
{
    if (row->count > table->width)
        return unreadable(fault,
                          "Line %d has %zu columns and the header %zu. With commas between the columns, "
                          "numbers need decimal points.",
                          row->line, row->count, table->width);
    struct item item = {COMMAND_WAYPOINT, (int)items->count + 1, columns[table->height].frame};
    return read_number(row, table, LAT, &item.place.lat_deg, fault) &&
           read_number(row, table, LON, &item.place.lon_deg, fault) &&
           read_number(row, table, X, &item.on_map.x, fault) &&
           read_number(row, table, Y, &item.on_map.y, fault) &&
           read_number(row, table, table->height, &item.height_m, fault) && items_add(items, item, fault);
}

bool csv_read(const struct mission_file *file, struct itinerary *out, struct fault *fault)
{
    const char *text = file_text(file, fault);
    struct row row;
    struct table table;
    if (!text || !find_header(text, &row, &table, fault))
        return false;
    if (table.fields[table.height] >= 0)
        notes_add(&out->notes, "Heights were read from column %d.", table.fields[table.height] + 1);
    while (next_row(&row))
        if (!read_row(&row, &table, &out->items, fault))
            return false;
    if (table.comma_line && (table.point_line || !table.has_sure_comma))
        return unreadable(fault,
                          "A comma in a number on line %d may mark decimals or thousands. Write all numbers "
                          "with a decimal point and no thousands separator.",
                          table.comma_line);
    return true;
}

bool csv_write(const struct itinerary *itinerary, struct bytes *out, struct fault *fault)
{
    (void)fault;
    const struct item *first = itinerary->items.items;
    bool has_places = !isnan(first->place.lat_deg), has_ground = !isnan(first->agl_m);
    bytes_printf(out, "x,y,z,%s%sspeed\n", has_places ? "lat,lon,amsl," : "", has_ground ? "agl," : "");
    for (const struct item *item = first; item < first + itinerary->items.count; item++) {
        /* Without places, x, y and z are the route, and are not rounded. */
        bytes_printf(out, has_places ? "%.4f,%.4f,%.4f," : "%.15g,%.15g,%.15g,", item->on_map.x,
                     item->on_map.y, item->on_map.z);
        if (has_places)
            bytes_printf(out, "%.7f,%.7f,%.2f,", item->place.lat_deg, item->place.lon_deg, item->height_m);
        if (has_ground)
            bytes_printf(out, "%.2f,", item->agl_m);
        bytes_printf(out, "%.10g\n", itinerary->speed_mps);
    }
    return true;
}
