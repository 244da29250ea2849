#include "tests/support/map_samples.h"

#include <string.h>

#include "api/formats/maps/reader.h"
#include "models/base/memory.h"

json_t *sample_options(const char *query)
{
    json_t *options = json_object();
    char *copy = text_copy(query), *rest = copy;
    while (rest && *rest) {
        char *value = strsep(&rest, "&"), *name = strsep(&value, "=");
        json_object_set_new(options, name, json_string(value));
    }
    free(copy);
    return options;
}

struct world *sample_map(const void *data, size_t size, const char *query, struct fault *fault)
{
    json_t *options = sample_options(query);
    char *exact = memory_copy(data, size, 1); /* so that a sanitizer sees any read past the end */
    struct world *world = map_from_source((struct map_file){exact, size, -1, "", options}, fault);
    free(exact);
    json_decref(options);
    return world;
}

struct world *sample_map_of_text(const char *text, const char *query, struct fault *fault)
{
    return sample_map(text, strlen(text), query, fault);
}

struct world *sample_map_of_file(const char *path, const char *query, struct fault *fault)
{
    json_t *options = sample_options(query);
    struct world *world = map_from_file(path, path, options, fault);
    json_decref(options);
    return world;
}

bool sample_read_chunk(void *source, size_t number, struct bytes *chunk, struct fault *fault)
{
    const struct chunks *chunks = source;
    if (number >= chunks->count)
        return fault_set(fault, FAULT_NOT_FOUND, "There is no chunk %zu.", number);
    bytes_add(chunk, chunks->items[number].data, chunks->items[number].size);
    return true;
}

struct world *sample_stored_copy(const struct world *world, struct fault *fault)
{
    struct chunks chunks = {0};
    map_encode(world, &chunks);
    struct world *copy = map_decode(sample_read_chunk, &chunks, fault);
    chunks_clear(&chunks);
    return copy;
}
