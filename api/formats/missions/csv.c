/* A table of points. */
#include "api/formats/missions/table.h"
#include "models/base/memory.h"

/* In the order in which they are preferred. */
static const struct {
    const char *names;
    enum height_frame frame;
} heights[] = {
    {" amsl msl altamsl altitudeamsl altitudemsl ", FRAME_AMSL},
    {" z ", FRAME_MAP},
    {" agl altagl altitudeagl heightagl ", FRAME_TERRAIN},
    {" abovehome relative relativealt ", FRAME_RELATIVE},
    {" alt altitude height ele elevation ", FRAME_NONE},
};

bool csv_read(const struct mission_file *file, struct itinerary *out, struct fault *fault)
{
    struct csv_table table;
    if (!table_open(file, &table, fault))
        return false;
    struct csv_column lat = table_latitude(&table), lon = table_longitude(&table),
                      x = table_column(&table, " x ", CSV_METRES),
                      y = table_column(&table, " y ", CSV_METRES), height = {-1};
    enum height_frame frame = FRAME_NONE;
    for (size_t i = 0; i < COUNT(heights) && height.index < 0; i++) {
        height = table_column(&table, heights[i].names, CSV_METRES);
        frame = heights[i].frame;
    }
    if (height.index >= 0)
        notes_add(&out->notes, "Heights were read from column %d, in %s.", height.index + 1,
                  height.scale == 1 ? "metres" : "feet");
    if (lat.index >= 0 && x.index >= 0)
        notes_add(&out->notes, "On a map that is on the Earth, places come from lat and lon, not x and y.");
    while (table_next_row(&table)) {
        struct item item = {COMMAND_WAYPOINT,    (int)out->items.count + 1, frame,
                            .place = {NAN, NAN}, .height_m = NAN,           .on_map = {NAN, NAN}};
        if (!table_number(&table, lat, &item.place.lat_deg, fault) ||
            !table_number(&table, lon, &item.place.lon_deg, fault) ||
            !table_number(&table, x, &item.on_map.x, fault) ||
            !table_number(&table, y, &item.on_map.y, fault) ||
            !table_number(&table, height, &item.height_m, fault) || !items_add(&out->items, item, fault))
            return false;
    }
    return table_finish(&table, &out->notes, fault);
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
