/* Map files made in memory, and the stored form read back from memory. */
#pragma once

#include "api/formats/map.h"

/* "a=1&b=2" as an object of strings. */
json_t *sample_options(const char *query);
struct world *sample_map(const void *data, size_t size, const char *query, struct fault *fault);
struct world *sample_map_of_text(const char *text, const char *query, struct fault *fault);
struct world *sample_map_of_file(const char *path, const char *query, struct fault *fault);

/* A chunk_reader whose source is a struct chunks. */
bool sample_read_chunk(void *source, size_t number, struct bytes *chunk, struct fault *fault);
/* The world after map_encode and map_decode. */
struct world *sample_stored_copy(const struct world *world, struct fault *fault);
