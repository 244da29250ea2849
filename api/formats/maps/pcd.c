/* The Point Cloud Library's PCD: a text header, then points as text, as binary records, or compressed with
 * LZF field after field. */
#include <string.h>

#include "api/formats/maps/cloud.h"
#include "api/formats/maps/lines.h"
#include "models/base/memory.h"

#define MAX_UNPACKED_BYTES 1000000000
/* LZF's longest match is 264 bytes for 3. */
#define MAX_LZF_RATIO 88

struct pcd {
    struct lines lines;
    int field_count, axis_field[3];
    struct scalar scalars[MAX_FIELDS];
    size_t repeats[MAX_FIELDS];
    size_t width, height, points;
    /* Where x, y and z are in a point, and its length: in bytes, and in columns of text. */
    size_t offset[3], column[3], size, columns;
};

static bool read_header_line(struct pcd *pcd)
{
    static const char *const axes[] = {"x", "y", "z"};
    const struct lines *lines = &pcd->lines;
    if (field_is(lines, 0, "fields"))
        pcd->field_count = lines->count - 1;
    for (int i = 1; i < lines->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            if (field_is(lines, 0, "fields") && field_is(lines, i, axes[axis]))
                pcd->axis_field[axis] = i;
        if (field_is(lines, 0, "type"))
            pcd->scalars[i].kind = field_is(lines, i, "F") ? 'F' : field_is(lines, i, "I") ? 'I' : 'U';
        if ((field_is(lines, 0, "size") && !field_count(lines, i, &pcd->scalars[i].size)) ||
            (field_is(lines, 0, "count") && !field_count(lines, i, &pcd->repeats[i])) ||
            (field_is(lines, 0, "width") && !field_count(lines, i, &pcd->width)) ||
            (field_is(lines, 0, "height") && !field_count(lines, i, &pcd->height)) ||
            (field_is(lines, 0, "points") && !field_count(lines, i, &pcd->points)))
            return false;
    }
    return lines->count > 0;
}

static bool read_header(struct pcd *pcd, struct fault *fault)
{
    while (!lines_next(&pcd->lines) || !field_is(&pcd->lines, 0, "data"))
        if (!read_header_line(pcd))
            return lines_refuse(&pcd->lines, "a PCD header with whole numbers, and then DATA", fault);
    int axes = 0;
    for (int i = 1; i <= pcd->field_count; i++) {
        if (!scalar_is_known(pcd->scalars[i]))
            return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                             "Field %d of the PCD file has no known SIZE and TYPE.", i);
        for (int axis = 0; axis < 3; axis++)
            if (pcd->axis_field[axis] == i) {
                pcd->offset[axis] = pcd->size;
                pcd->column[axis] = pcd->columns;
                axes++;
            }
        size_t repeats = pcd->repeats[i] ? pcd->repeats[i] : 1;
        pcd->size += repeats * pcd->scalars[i].size;
        pcd->columns += repeats;
    }
    if (axes != 3)
        return fault_set(fault, FAULT_UNSUPPORTED_MAP, "The PCD file has no fields x, y and z.");
    if (pcd->points == 0)
        pcd->points = pcd->width * pcd->height;
    return cloud_count_fits(pcd->points, fault);
}

static bool read_text(struct pcd *pcd, struct cloud *cloud, struct fault *fault)
{
    struct lines *lines = &pcd->lines;
    for (size_t i = 0; i < pcd->points; i++) {
        double point[3];
        lines_next(lines);
        for (int axis = 0; axis < 3; axis++)
            if (lines->mixes_separators || (size_t)lines->count != pcd->columns ||
                !field_number(lines, (int)pcd->column[axis], &point[axis]))
                return lines_refuse(lines, "the numbers that the PCD header lists", fault);
        if (!cloud_add(cloud, point, fault))
            return false;
    }
    return !lines_next(lines) ||
           lines_refuse(lines, "the file to end, after the POINTS of its header", fault);
}

static bool read_binary(const struct pcd *pcd, const char *data, bool by_field, struct cloud *cloud,
                        struct fault *fault)
{
    for (size_t i = 0; i < pcd->points; i++) {
        double point[3];
        for (int axis = 0; axis < 3; axis++) {
            struct scalar scalar = pcd->scalars[pcd->axis_field[axis]];
            size_t at = by_field ? pcd->offset[axis] * pcd->points + i * scalar.size
                                 : i * pcd->size + pcd->offset[axis];
            point[axis] = scalar_read(scalar, data + at, false);
        }
        if (!cloud_add(cloud, point, fault))
            return false;
    }
    return true;
}

/* A control byte below 32 begins a run of literals; any other, a copy of earlier output. */
static bool unpack_lzf(const uint8_t *in, size_t in_size, char *out, size_t out_size)
{
    size_t read = 0, written = 0;
    while (read < in_size) {
        size_t control = in[read++], length = control >> 5;
        if (length == 0) {
            if (control >= in_size - read || control >= out_size - written)
                return false;
            memcpy(out + written, in + read, control + 1);
            read += control + 1;
            written += control + 1;
            continue;
        }
        if (in_size - read < (length == 7 ? 2U : 1U))
            return false;
        length += 2 + (length == 7 ? in[read++] : 0);
        size_t distance = ((control & 31) << 8) + in[read++] + 1;
        if (distance > written || length > out_size - written)
            return false;
        for (; length; length--, written++)
            out[written] = out[written - distance];
    }
    return written == out_size;
}

static bool refuse_data(const struct pcd *pcd, struct fault *fault)
{
    return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                     "The PCD file is cut short or damaged: it does not hold the %zu points of its header.",
                     pcd->points);
}

static bool read_compressed(const struct pcd *pcd, struct cloud *cloud, struct fault *fault)
{
    uint32_t sizes[2]; /* packed, unpacked */
    size_t left = (size_t)(pcd->lines.end - pcd->lines.next);
    if (left < sizeof sizes)
        return refuse_data(pcd, fault);
    memcpy(sizes, pcd->lines.next, sizeof sizes);
    if (sizes[0] > left - sizeof sizes || sizes[1] != (double)pcd->points * (double)pcd->size ||
        sizes[1] > (size_t)sizes[0] * MAX_LZF_RATIO)
        return refuse_data(pcd, fault);
    if (sizes[1] > MAX_UNPACKED_BYTES)
        return fault_set(fault, FAULT_TOO_LARGE,
                         "The PCD file unpacks to more than 1 GB. Thin it out first.");
    char *data = NEW(char, sizes[1]);
    bool parsed = unpack_lzf((const uint8_t *)pcd->lines.next + sizeof sizes, sizes[0], data, sizes[1])
                      ? read_binary(pcd, data, true, cloud, fault)
                      : refuse_data(pcd, fault);
    free(data);
    return parsed;
}

static bool parse_pcd(const struct map_file *source, struct cloud *cloud, struct fault *fault)
{
    struct pcd pcd = {.height = 1};
    lines_open(&pcd.lines, source);
    if (!read_header(&pcd, fault))
        return false;
    if (field_is(&pcd.lines, 1, "ascii"))
        return read_text(&pcd, cloud, fault);
    if (field_is(&pcd.lines, 1, "binary_compressed"))
        return read_compressed(&pcd, cloud, fault);
    if (!field_is(&pcd.lines, 1, "binary"))
        return lines_refuse(&pcd.lines, "DATA ascii, binary or binary_compressed", fault);
    if ((double)pcd.points * (double)pcd.size > (double)(pcd.lines.end - pcd.lines.next))
        return refuse_data(&pcd, fault);
    if (!is_padding(pcd.lines.next + pcd.points * pcd.size, pcd.lines.end, pcd.size))
        return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                         "The PCD file holds more than the %zu points of its header.", pcd.points);
    return read_binary(&pcd, pcd.lines.next, false, cloud, fault);
}

bool is_pcd(const struct map_file *source)
{
    struct lines lines;
    lines_open(&lines, source);
    if (lines_next(&lines) && field_is(&lines, 0, "version"))
        lines_next(&lines);
    return field_is(&lines, 0, "fields");
}

struct world *read_pcd(const struct map_file *source, struct fault *fault)
{
    return read_cloud(source, parse_pcd, NULL, fault);
}
