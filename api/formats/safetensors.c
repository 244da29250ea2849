/* The file is the length of a JSON header, that header, and the tensors' values. All is little-endian, as are
 * the machines that Sortie runs on. */
#include "api/formats/safetensors.h"

#include <string.h>

#include "api/formats/json.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they are");

enum { MOST_HEADER_BYTES = 1 << 20, MOST_ENTRIES = 256 };

#define refuse(fault, ...) fault_set(fault, FAULT_UNSUPPORTED_MODEL, __VA_ARGS__)

static json_t *header_of(const struct model *model)
{
    json_t *notes = json_object(), *header = json_pack("{so}", "__metadata__", notes);
    for (size_t i = 0; i < model->notes.count; i++)
        json_object_set_new(notes, model->notes.items[i].name, json_of_text(model->notes.items[i].text));
    json_int_t end = 0;
    for (size_t i = 0; i < model->tensors.count; i++) {
        const struct tensor *tensor = &model->tensors.items[i];
        json_t *shape = json_array();
        for (int axis = 0; axis < tensor->rank; axis++)
            json_array_append_new(shape, json_integer((json_int_t)tensor->shape[axis]));
        json_int_t begin = end;
        end += (json_int_t)(tensor->count * sizeof(float));
        json_object_set_new(
            header, tensor->name,
            json_pack("{ss so s[II]}", "dtype", "F32", "shape", shape, "data_offsets", begin, end));
    }
    return header;
}

void safetensors_write(const struct model *model, struct bytes *file)
{
    struct bytes text = {0};
    json_t *header = header_of(model);
    json_print(header, &text);
    json_decref(header);
    while (text.size % 8)
        bytes_add_text(&text, " ");
    uint64_t length = text.size;
    bytes_add(file, &length, sizeof length);
    bytes_add(file, text.data, text.size);
    bytes_clear(&text);
    for (size_t i = 0; i < model->tensors.count; i++)
        bytes_add(file, model->tensors.items[i].values, model->tensors.items[i].count * sizeof(float));
}

struct reader {
    const char *data;
    size_t size, used;
    struct {
        json_int_t begin, end;
    } spans[MOST_ENTRIES]; /* of the tensors so far */
    struct model *model;
};

static bool read_notes(json_t *notes, struct model *model, struct fault *fault)
{
    if (!json_is_object(notes) || json_object_size(notes) > MOST_ENTRIES)
        return refuse(fault, "The model's metadata must be an object of at most %d texts.", MOST_ENTRIES);
    for (void *at = json_object_iter(notes); at; at = json_object_iter_next(notes, at)) {
        const char *name = json_object_iter_key(at), *text = json_string_value(json_object_iter_value(at));
        if (!text)
            return refuse(fault, "The model's metadata must hold only texts, and \"%.80s\" is not one.",
                          name);
        model_put_text(model, name, text);
    }
    return true;
}

/* The number of values, or -1 for a shape that no model has. */
static double read_shape(const json_t *list, size_t *shape)
{
    if (!json_is_array(list) || json_array_size(list) > TENSOR_MAX_RANK)
        return -1;
    double count = 1;
    for (size_t axis = 0; axis < json_array_size(list); axis++) {
        json_int_t length = json_integer_value(json_array_get(list, axis));
        if (length < 1)
            return -1;
        shape[axis] = (size_t)length;
        count *= (double)length;
    }
    return count;
}

static bool claim_span(struct reader *reader, const char *name, json_int_t begin, json_int_t end,
                       struct fault *fault)
{
    if ((size_t)end > reader->size)
        return refuse(fault,
                      "The file is cut short: the tensor %.80s ends %zu bytes after it. Copy the file again.",
                      name, (size_t)end - reader->size);
    size_t count = reader->model->tensors.count;
    for (size_t i = 0; i < count; i++)
        if (begin < reader->spans[i].end && reader->spans[i].begin < end)
            return refuse(fault, "The tensor %.80s overlaps another.", name);
    reader->spans[count].begin = begin;
    reader->spans[count].end = end;
    reader->used += (size_t)(end - begin);
    return true;
}

static bool read_tensor(struct reader *reader, const char *name, json_t *entry, struct fault *fault)
{
    const char *type;
    json_t *list;
    json_int_t begin, end;
    size_t shape[TENSOR_MAX_RANK];
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &type, "shape", &list, "data_offsets", &begin, &end))
        return refuse(fault, "The tensor %.80s needs a dtype, a shape and two data_offsets.", name);
    if (strcmp(type, "F32") != 0)
        return refuse(fault, "The tensor %.80s has the type %.20s. Save the model as F32.", name, type);
    double count = read_shape(list, shape);
    if (count < 0)
        return refuse(fault, "The tensor %.80s has the wrong shape. A model holds vectors and matrices.",
                      name);
    if (begin < 0 || end < begin || (double)(end - begin) != count * sizeof(float))
        return refuse(fault, "The shape of the tensor %.80s does not agree with its data_offsets.", name);
    if (!claim_span(reader, name, begin, end, fault))
        return false;
    struct model *model = reader->model;
    model_put_tensor(model, name, (int)json_array_size(list), shape, reader->data + begin);
    const struct tensor *tensor = &model->tensors.items[model->tensors.count - 1];
    for (size_t i = 0; i < tensor->count; i++)
        if (!isfinite(tensor->values[i]))
            return refuse(fault, "The tensor %.80s holds NaN or an infinity. Train the model again.", name);
    return true;
}

static bool read_entries(struct reader *reader, json_t *header, struct fault *fault)
{
    if (json_object_size(header) > MOST_ENTRIES)
        return refuse(fault, "The model has more than %d tensors.", MOST_ENTRIES);
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at)) {
        const char *name = json_object_iter_key(at);
        json_t *entry = json_object_iter_value(at);
        if (!(strcmp(name, "__metadata__") == 0 ? read_notes(entry, reader->model, fault)
                                                : read_tensor(reader, name, entry, fault)))
            return false;
    }
    return reader->used == reader->size ||
           refuse(fault, "The file has %zu bytes that belong to no tensor.", reader->size - reader->used);
}

bool safetensors_read(const char *file, size_t size, struct model *model, struct fault *fault)
{
    uint64_t length;
    if (size <= sizeof length || file[sizeof length] != '{')
        return refuse(fault, "This is not a safetensors file. Send the file's own bytes.");
    memcpy(&length, file, sizeof length);
    if (length > MOST_HEADER_BYTES)
        return refuse(fault, "This is not a safetensors file, or its header is longer than 1 MiB.");
    if (length > size - sizeof length)
        return refuse(fault, "The file is cut short inside its header. Copy the file again.");
    json_t *header = json_parse(file + sizeof length, length, fault);
    if (!header)
        return refuse(fault, "The header of the safetensors file is not valid JSON.");
    struct reader reader = {file + sizeof length + length, size - sizeof length - length, .model = model};
    bool is_read = read_entries(&reader, header, fault);
    json_decref(header);
    return is_read;
}
