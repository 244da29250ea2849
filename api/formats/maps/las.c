/* LAS 1.0 to 1.4. Every kind of point record begins with x, y and z as scaled integers. Points of all classes
 * count, also those marked as noise: a wire is often among them. */
#include "api/formats/json.h"
#include "api/formats/maps/cloud.h"

/* Places in the public header. */
enum {
    MINOR_VERSION_AT = 25,
    POINTS_START_AT = 96,
    POINT_FORMAT_AT = 104,
    RECORD_BYTES_AT = 105,
    COUNT_AT = 107,
    SCALES_AT = 131,
    OFFSETS_AT = 155,
    WIDE_COUNT_AT = 247,
};
enum { HEADER_BYTES = 227, WIDE_HEADER_BYTES = 375, LEAST_RECORD_BYTES = 20, COMPRESSED_BITS = 0xc0 };

static double number_at(const struct map_file *source, size_t at, char kind, size_t size)
{
    return scalar_read((struct scalar){kind, size}, source->data + at, false);
}

static bool refuse_short(struct fault *fault)
{
    return fault_set(fault, FAULT_UNSUPPORTED_MAP, "The LAS file is cut short, or its header is damaged.");
}

static bool parse_las(const struct map_file *source, struct cloud *cloud, struct fault *fault)
{
    if (source->size < HEADER_BYTES)
        return refuse_short(fault);
    if (source->data[POINT_FORMAT_AT] & COMPRESSED_BITS)
        return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                         "The file is LAZ. Unpack it to LAS first, with laszip or `pdal translate`.");
    if (!json_object_get(source->options, "unit"))
        return fault_at(fault, FAULT_UNSUPPORTED_MAP, "/unit",
                        "LAS files come in metres and in feet. Give unit, such as m or us-ft.");
    double start = number_at(source, POINTS_START_AT, 'U', 4), count = number_at(source, COUNT_AT, 'U', 4);
    double record_bytes = number_at(source, RECORD_BYTES_AT, 'U', 2);
    if (source->data[MINOR_VERSION_AT] >= 4 && source->size >= WIDE_HEADER_BYTES)
        count = greater(count, number_at(source, WIDE_COUNT_AT, 'U', 8));
    if (start < HEADER_BYTES || record_bytes < LEAST_RECORD_BYTES ||
        start + count * record_bytes > (double)source->size)
        return refuse_short(fault);
    double scales[3], offsets[3];
    for (size_t axis = 0; axis < 3; axis++) {
        scales[axis] = number_at(source, SCALES_AT + 8 * axis, 'F', 8);
        offsets[axis] = number_at(source, OFFSETS_AT + 8 * axis, 'F', 8);
        if (!isnormal(scales[axis]))
            return refuse_short(fault);
    }
    bool ok = cloud_count_fits((size_t)count, fault);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        size_t record = (size_t)start + i * (size_t)record_bytes;
        double point[3];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] = number_at(source, record + 4 * axis, 'I', 4) * scales[axis] + offsets[axis];
        ok = cloud_add(cloud, point, fault);
    }
    return ok && cloud_is_not_in_degrees(cloud, fault);
}

bool is_las(const struct map_file *source)
{
    return source_starts_with(source, "LASF");
}

struct voxel_map *read_las(const struct map_file *source, struct fault *fault)
{
    return read_cloud(source, parse_las, fault);
}
