/* A request's body as it arrives: in memory while it is small, and then in a file. Start from {0}. */
#pragma once

#include "models/base/bytes.h"
#include "models/base/fault.h"

enum {
    SMALL_BODY_BYTES = 16 << 10, /* a medium one is larger than this, and still in memory */
    BODY_IN_MEMORY_BYTES = 256 << 10,
    BODY_EXPANSION = 32, /* of JSON into its tree, or of a compressed file into a map */
};

struct body {
    size_t size;
    struct bytes memory;
    char *path; /* once it is in a file */
    int fd;
    void *mapped;
};

bool body_add(struct body *body, const char *folder, const char *data, size_t size, struct fault *fault);
bool body_to_file(struct body *body, const char *folder, struct fault *fault);
const char *body_data(struct body *body, struct fault *fault); /* body->size bytes, with no closing zero */
void body_clear(struct body *body);

/* Removes what a killed daemon left in the folder. */
void body_remove_leftovers(const char *folder);
