/* The OpenAPI document's schemas in a form that is quick to apply. For schema.c alone. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum {
    TYPE_OBJECT = 1,
    TYPE_ARRAY = 2,
    TYPE_STRING = 4,
    TYPE_INTEGER = 8,
    TYPE_FRACTION = 16,
    TYPE_BOOLEAN = 32,
    TYPE_NULL = 64,
    TYPE_NUMBER = TYPE_INTEGER | TYPE_FRACTION,
    TYPE_ANY = 127,
};

struct schema_member {
    const char *name;
    const struct schema_rule *rule;
    json_t *default_value;
    bool required;
};

struct schema_rule {
    unsigned types;
    json_t *constant, *choices;
    double minimum, maximum, exclusive_minimum;
    double min_length, max_length, min_items, max_items;
    const struct schema_rule *items;
    struct schema_member *members;
    size_t member_count;
    bool takes_other_members;
    const struct schema_rule **branches;
    size_t branch_count;
};

/* Both live as long as the process. NULL for an unknown name. */
const struct schema_rule *rule_of_schema(const char *name);
const struct schema_rule *rule_of_query(const char *operation_id);
