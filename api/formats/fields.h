/* Ties the members of a JSON object to those of a C struct, for defaults that live in C. */
#pragma once

#include <jansson.h>
#include <stddef.h>

enum field_type {
    FIELD_DOUBLE, /* null is INFINITY */
    FIELD_FLOAT,
    FIELD_INT,
    FIELD_BOOL,
    FIELD_CHOICE, /* an enum, spelled by choices */
};

struct field {
    const char *name; /* NULL ends a table */
    enum field_type type;
    size_t offset;
    const char *const *choices; /* ends with NULL */
};

/* object has passed its schema and target holds the defaults. What the object states goes into the target,
 * and what it lacks is filled in from there. */
void fields_bind(json_t *object, const struct field *fields, void *target);
