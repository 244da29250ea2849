#include "api/formats/zones/heights.h"

#include <stdio.h>
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/missions/reading.h"
#include "api/formats/zones/shapes.h"

#define FOOT_M 0.3048
#define HIGHEST_M 100000 /* the schema's limit; files write "unlimited" as a greater number */

/* words has a blank before and after each. */
static bool is_among(const char *word, const char *words)
{
    char spaced[24];
    return word && *word && snprintf(spaced, sizeof spaced, " %s ", word) < (int)sizeof spaced &&
           strcasestr(words, spaced);
}

static json_t *height_of(bool is_floor, double number, const char *unit, const char *reference)
{
    bool is_agl = is_among(reference, " AGL GND SFC ASFC ");
    if (is_floor && is_agl && number == 0)
        return json_null();
    double height_m = number * (is_among(unit, " m ") ? 1 : is_among(unit, " ft feet ") ? FOOT_M : NAN);
    if (!is_floor && height_m > HIGHEST_M)
        return json_null();
    if (!(fabs(height_m) <= HIGHEST_M) || !(is_agl || is_among(reference, " AMSL MSL ")))
        return NULL;
    return json_pack("{so}", is_agl ? "agl" : "amsl", json_of_rounded(height_m, 4));
}

/* As in "400 ft AGL" or "GND". A format with no nesting holds Sortie's own form as JSON text. */
static json_t *height_of_text(bool is_floor, const char *text)
{
    if (*text == '{')
        return json_loads(text, 0, NULL);
    if (is_among(text, is_floor ? " GND SFC ground surface " : " UNL unlimited "))
        return json_null();
    char digits[24], unit[8], reference[8], more;
    double number;
    if (sscanf(text, " %23[-0-9.] %7s %7s %c", digits, unit, reference, &more) != 3 ||
        !number_from_text(digits, &number))
        return NULL;
    return height_of(is_floor, number, unit, reference);
}

bool height_from_terms(const json_t *terms, const char *bound, json_t **height)
{
    bool is_floor = strcmp(bound, "floor") == 0;
    json_t *own = json_object_get(terms, bound), *layer = json_object_get(terms, "layer");
    const json_t *limit = json_object_get(layer, is_floor ? "lower" : "upper");
    *height = NULL;
    if (own) {
        *height = json_is_object(own)   ? json_deep_copy(own)
                  : json_is_string(own) ? height_of_text(is_floor, json_string_value(own))
                                        : NULL;
    } else if (limit && !json_is_null(limit)) {
        *height = height_of(is_floor, number_from_term(limit), json_get_text(layer, "uom"),
                            json_get_text(layer, is_floor ? "lowerReference" : "upperReference"));
    } else {
        return true;
    }
    return *height != NULL;
}
