#include "api/formats/fields.h"

#include <stdint.h>
#include <string.h>

#include "api/formats/json.h"

static void read_field(const struct field *field, const json_t *value, void *place)
{
    double number = json_is_null(value) ? INFINITY : json_number_value(value);
    switch (field->type) {
    case FIELD_DOUBLE:
        *(double *)place = number;
        break;
    case FIELD_FLOAT:
        *(float *)place = (float)number;
        break;
    case FIELD_INT:
        *(int *)place = (int)clamp(number, -INT32_MAX, INT32_MAX);
        break;
    case FIELD_BOOL:
        *(bool *)place = json_is_true(value);
        break;
    case FIELD_CHOICE:
        for (int i = 0; field->choices[i]; i++)
            if (strcmp(field->choices[i], json_string_value(value)) == 0)
                *(int *)place = i;
        break;
    }
}

/* 0.97f is shown as 0.97, not as the double that it equals. */
static json_t *json_of_float(float number)
{
    char text[32];
    snprintf(text, sizeof text, "%.7g", number);
    return json_of_number(strtof(text, NULL) == number ? strtod(text, NULL) : number);
}

static json_t *field_to_json(const struct field *field, const void *place)
{
    switch (field->type) {
    case FIELD_DOUBLE:
        return json_of_number(*(const double *)place);
    case FIELD_FLOAT:
        return json_of_float(*(const float *)place);
    case FIELD_INT:
        return json_integer(*(const int *)place);
    case FIELD_BOOL:
        return json_boolean(*(const bool *)place);
    default:
        return json_string(field->choices[*(const int *)place]);
    }
}

void fields_bind(json_t *object, const struct field *fields, void *target)
{
    for (const struct field *field = fields; field->name; field++) {
        void *place = (char *)target + field->offset;
        const json_t *value = json_object_get(object, field->name);
        if (value)
            read_field(field, value, place);
        else
            json_object_set_new_nocheck(object, field->name, field_to_json(field, place));
    }
}
