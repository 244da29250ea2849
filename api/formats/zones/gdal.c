/* Vector files that sortie-raster reads and reprojects: see raster/vector.c. */
#include <unistd.h>

#include "api/formats/child.h"
#include "api/formats/json.h"
#include "api/formats/missions/reading.h"
#include "api/formats/zones/shapes.h"

/* About what the largest Shapefile comes to as GeoJSON. */
enum { ANSWER_SIZE_MAX = 3 * MISSION_FILE_SIZE_MAX };

static bool receive_features(struct child *child, json_t *features, struct fault *fault)
{
    (void)unreadable(fault, "The file's reader stopped: the file is damaged. Save it again.");
    struct raster_message message;
    struct bytes text = {0};
    size_t total = 0;
    bool ended = false;
    while (child_next(child, &message, FAULT_INVALID_REQUEST, fault)) {
        ended = message.type == RASTER_END;
        if (message.type != RASTER_FEATURE)
            break;
        total += message.size;
        if (total > ANSWER_SIZE_MAX) {
            fault_fill(fault, FAULT_TOO_LARGE, "",
                       "The file's shapes come to more than %d MB as GeoJSON. Clip it to the area that you "
                       "fly in.",
                       ANSWER_SIZE_MAX >> 20);
            break;
        }
        text.size = 0;
        if (!child_read(child, bytes_extend(&text, message.size), message.size) ||
            json_array_append_new(features, json_loadb(text.data, text.size, 0, NULL)) != 0)
            break;
    }
    bytes_clear(&text);
    return ended;
}

json_t *gdal_read_shapes(const struct mission_file *file, struct fault *fault)
{
    int input = child_input(file->data, file->size, fault);
    struct child child;
    bool ok = input >= 0 && child_start(&child, input, (const char *[]){"vector", NULL}, fault);
    if (input >= 0)
        close(input);
    if (!ok)
        return NULL;
    json_t *features = json_array();
    ok = receive_features(&child, features, fault);
    child_stop(&child);
    if (ok)
        return json_pack("{so}", "features", features);
    json_decref(features);
    return NULL;
}
