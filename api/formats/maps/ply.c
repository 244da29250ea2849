/* PLY: a header that lists elements and their properties, then their values as text or binary. Vertices and
 * faces are kept, and other elements passed over. */
#include "api/formats/maps/cloud.h"
#include "api/formats/maps/lines.h"
#include "models/base/memory.h"

#define MAX_ELEMENTS 16

enum role { ROLE_X, ROLE_Y, ROLE_Z, ROLE_CORNERS, ROLE_OTHER };

struct property {
    struct scalar value, length; /* length has a size only in a list */
    enum role role;
};

struct element {
    bool is_vertex, is_face, is_strips;
    size_t count;
    int property_count;
    unsigned roles; /* a bit for each */
    struct property properties[MAX_FIELDS];
};

struct ply {
    struct lines lines;
    bool is_text, is_big_endian;
    int field; /* the next one, in text */
    size_t vertex_count;
    int element_count;
    struct element elements[MAX_ELEMENTS];
};

static bool read_type(const struct lines *lines, int field, struct scalar *scalar)
{
    static const struct {
        const char *name, *sized_name;
        struct scalar scalar;
    } types[] = {{"char", "int8", {'I', 1}},     {"uchar", "uint8", {'U', 1}},   {"short", "int16", {'I', 2}},
                 {"ushort", "uint16", {'U', 2}}, {"int", "int32", {'I', 4}},     {"uint", "uint32", {'U', 4}},
                 {"float", "float32", {'F', 4}}, {"double", "float64", {'F', 8}}};
    for (size_t i = 0; i < COUNT(types); i++)
        if (field_is(lines, field, types[i].name) || field_is(lines, field, types[i].sized_name)) {
            *scalar = types[i].scalar;
            return true;
        }
    return false;
}

static bool read_property(const struct lines *lines, struct element *element)
{
    static const char *const axes[] = {"x", "y", "z"};
    struct property property = {.role = ROLE_OTHER};
    bool is_list = field_is(lines, 1, "list");
    if (element->property_count == MAX_FIELDS || !read_type(lines, is_list ? 3 : 1, &property.value) ||
        (is_list && !read_type(lines, 2, &property.length)))
        return false;
    for (enum role axis = ROLE_X; axis <= ROLE_Z; axis++)
        if (element->is_vertex && !is_list && field_is(lines, 2, axes[axis]))
            property.role = axis;
    if (element->is_face && is_list &&
        (field_is(lines, 4, "vertex_indices") || field_is(lines, 4, "vertex_index")))
        property.role = ROLE_CORNERS;
    element->roles |= 1U << property.role;
    element->properties[element->property_count++] = property;
    return true;
}

static bool read_header_line(struct ply *ply)
{
    const struct lines *lines = &ply->lines;
    if (field_is(lines, 0, "format")) {
        ply->is_text = field_is(lines, 1, "ascii");
        ply->is_big_endian = field_is(lines, 1, "binary_big_endian");
        return ply->is_text || ply->is_big_endian || field_is(lines, 1, "binary_little_endian");
    }
    if (field_is(lines, 0, "element") && ply->element_count < MAX_ELEMENTS) {
        struct element *element = &ply->elements[ply->element_count++];
        element->is_vertex = field_is(lines, 1, "vertex");
        element->is_face = field_is(lines, 1, "face");
        element->is_strips = field_is(lines, 1, "tristrips");
        return field_count(lines, 2, &element->count);
    }
    if (field_is(lines, 0, "property"))
        return ply->element_count > 0 && read_property(lines, &ply->elements[ply->element_count - 1]);
    return field_is(lines, 0, "ply") || field_is(lines, 0, "comment") || field_is(lines, 0, "obj_info");
}

static bool read_header(struct ply *ply, struct fault *fault)
{
    while (!lines_next(&ply->lines) || !field_is(&ply->lines, 0, "end_header"))
        if (!read_header_line(ply))
            return lines_refuse(&ply->lines, "a PLY format, element, property or end_header", fault);
    for (const struct element *element = ply->elements; element < ply->elements + ply->element_count;
         element++) {
        if (element->is_vertex && (element->roles & 7) != 7)
            return fault_set(fault, FAULT_UNSUPPORTED_MAP, "The PLY file's vertices have no x, y and z.");
        if ((element->is_face || element->is_strips) && element->count &&
            !(element->roles & 1U << ROLE_CORNERS))
            return fault_set(
                fault, FAULT_UNSUPPORTED_MAP,
                "The PLY file's faces are strips, or have no vertex_indices. Save it with plain faces.");
        if (element->is_vertex)
            ply->vertex_count += element->count;
    }
    return cloud_count_fits(ply->vertex_count, fault);
}

static bool read_value(struct ply *ply, struct scalar scalar, double *value, struct fault *fault)
{
    struct lines *lines = &ply->lines;
    if (ply->is_text)
        return (!lines->mixes_separators && field_number(lines, ply->field++, value)) ||
               lines_refuse(lines, "the numbers that the PLY header lists", fault);
    if ((size_t)(lines->end - lines->next) < scalar.size)
        return fault_set(fault, FAULT_UNSUPPORTED_MAP,
                         "The PLY file is cut short: it holds less than its header lists.");
    *value = scalar_read(scalar, lines->next, ply->is_big_endian);
    lines->next += scalar.size;
    return true;
}

/* A face becomes a fan of triangles. */
static bool read_list(struct ply *ply, struct property property, struct cloud *cloud, struct fault *fault)
{
    double length, value;
    if (!read_value(ply, property.length, &length, fault))
        return false;
    struct triangle triangle = {0};
    for (size_t i = 0; (double)i < length; i++) {
        if (!read_value(ply, property.value, &value, fault))
            return false;
        if (property.role != ROLE_CORNERS)
            continue;
        if (!(value >= 0 && value < (double)ply->vertex_count))
            return fault_set(fault, FAULT_UNSUPPORTED_MAP, "A face has the corner %g, of %zu vertices.",
                             value, ply->vertex_count);
        triangle.corners[1] = triangle.corners[2];
        triangle.corners[i == 0 ? 0 : 2] = (uint32_t)value;
        if (i >= 2)
            PUSH(&cloud->triangles, triangle);
        if (!cloud_count_fits(cloud->triangles.count, fault))
            return false;
    }
    return true;
}

static bool read_item(struct ply *ply, const struct element *element, struct cloud *cloud,
                      struct fault *fault)
{
    double values[ROLE_OTHER + 1] = {0};
    ply->field = 0;
    if (ply->is_text)
        lines_next(&ply->lines);
    for (int i = 0; i < element->property_count; i++) {
        struct property property = element->properties[i];
        if (!(property.length.size ? read_list(ply, property, cloud, fault)
                                   : read_value(ply, property.value, &values[property.role], fault)))
            return false;
    }
    if (ply->is_text && ply->field != ply->lines.count)
        return lines_refuse(&ply->lines, "only the numbers that the PLY header lists", fault);
    return !element->is_vertex || cloud_add(cloud, values, fault);
}

static bool read_body(struct ply *ply, struct cloud *cloud, struct fault *fault)
{
    for (const struct element *element = ply->elements; element < ply->elements + ply->element_count;
         element++)
        for (size_t i = 0; element->property_count && i < element->count; i++)
            if (!read_item(ply, element, cloud, fault))
                return false;
    if (ply->is_text && lines_next(&ply->lines))
        return lines_refuse(&ply->lines, "the file to end, after all that its header lists", fault);
    if (!ply->is_text && ply->lines.end - ply->lines.next > 2)
        return fault_set(fault, FAULT_UNSUPPORTED_MAP, "The PLY file holds more than its header lists.");
    return cloud->triangles.count == 0 || cloud->points.count == ply->vertex_count ||
           fault_set(fault, FAULT_UNSUPPORTED_MAP, "The mesh has vertices that are not numbers.");
}

static bool parse_ply(const struct map_file *source, struct cloud *cloud, struct fault *fault)
{
    struct ply *ply = NEW(struct ply, 1);
    lines_open(&ply->lines, source);
    bool parsed = read_header(ply, fault) && read_body(ply, cloud, fault);
    free(ply);
    return parsed;
}

bool is_ply(const struct map_file *source)
{
    struct lines lines;
    lines_open(&lines, source);
    return lines_next(&lines) && lines.count == 1 && field_is(&lines, 0, "ply");
}

struct world *read_ply(const struct map_file *source, struct fault *fault)
{
    return read_cloud(source, parse_ply, NULL, fault);
}
