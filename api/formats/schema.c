#include "api/formats/schema.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/rules.h"
#include "models/base/memory.h"

enum { MOST_ITEMS_OF_A_TUPLE = 16, MOST_DEPTH = 32 };

/* The way from the root to a value. It is spelled out only when something is wrong. */
struct place {
    const struct place *parent;
    const char *name; /* NULL for an array's item */
    size_t index;
    int depth;
};

static void spell(const struct place *place, struct bytes *pointer, struct bytes *words)
{
    if (!place->parent)
        return;
    spell(place->parent, pointer, words);
    if (!place->name) {
        bytes_printf(pointer, "/%zu", place->index);
        bytes_printf(words, "[%zu]", place->index);
        return;
    }
    bytes_add_text(pointer, "/");
    for (const char *at = place->name; *at; at++) {
        if (*at == '~' || *at == '/')
            bytes_add_text(pointer, *at == '~' ? "~0" : "~1");
        else
            bytes_add(pointer, at, 1);
    }
    bytes_printf(words, "%s%.80s", words->size ? "." : "", place->name);
}

__attribute__((format(printf, 3, 4))) static bool refuse(struct fault *fault, const struct place *place,
                                                         const char *format, ...)
{
    char reason[sizeof fault->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    struct bytes pointer = {0}, words = {0};
    spell(place, &pointer, &words);
    fault_fill(fault, FAULT_INVALID_REQUEST, pointer.size ? pointer.data : "", "%s %s.",
               words.size ? words.data : "The value", reason);
    bytes_clear(&pointer);
    bytes_clear(&words);
    return false;
}

/* Refuses with "<lead> <list>", and clears the list. */
static bool refuse_listing(struct fault *fault, const struct place *place, const char *lead,
                           struct bytes *list)
{
    refuse(fault, place, "%s %s", lead, list->size ? list->data : "none");
    bytes_clear(list);
    return false;
}

static unsigned type_of(const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return TYPE_OBJECT;
    case JSON_ARRAY:
        return TYPE_ARRAY;
    case JSON_STRING:
        return TYPE_STRING;
    case JSON_INTEGER:
        return TYPE_INTEGER;
    case JSON_REAL:
        return fabs(json_real_value(value)) <= 0x1p53 &&
                       json_real_value(value) == floor(json_real_value(value))
                   ? TYPE_INTEGER
                   : TYPE_FRACTION;
    case JSON_NULL:
        return TYPE_NULL;
    default:
        return TYPE_BOOLEAN;
    }
}

static unsigned types_taken(const struct schema_rule *rule)
{
    unsigned types = 0;
    for (size_t i = 0; i < rule->branch_count; i++)
        types |= types_taken(rule->branches[i]);
    return types ? types : rule->types;
}

static void list_members(const struct schema_rule *rule, struct bytes *list)
{
    for (size_t i = 0; i < rule->member_count; i++)
        bytes_printf(list, "%s%s", i ? ", " : "", rule->members[i].name);
}

/* The rule for objects among a rule and its branches, unless there are several. */
static const struct schema_rule *only_object_rule(const struct schema_rule *rule)
{
    const struct schema_rule *found = rule->member_count ? rule : NULL;
    for (size_t i = 0; i < rule->branch_count; i++)
        if (types_taken(rule->branches[i]) & TYPE_OBJECT) {
            if (found)
                return NULL;
            found = rule->branches[i];
        }
    return found && found != rule ? only_object_rule(found) : found;
}

static bool refuse_type(struct fault *fault, const struct place *place, const struct schema_rule *rule)
{
    unsigned types = types_taken(rule);
    static const char *const names[] = {"an object", "an array",      "a string", "a whole number",
                                        "a number",  "true or false", "null"};
    if (types & TYPE_FRACTION)
        types &= ~(unsigned)TYPE_INTEGER;
    struct bytes list = {0};
    for (size_t i = 0; i < COUNT(names); i++)
        if (types >> i & 1)
            bytes_printf(&list, "%s%s", list.size ? " or " : "", names[i]);
    const struct schema_rule *object = only_object_rule(rule);
    if (object) {
        bytes_printf(&list, ". Its fields are: ");
        list_members(object, &list);
    }
    return refuse_listing(fault, place, "must be", &list);
}

/* How well a branch suits a value, so that a near miss is explained by the branch that was meant. */
static int fit(const struct schema_rule *rule, const json_t *value)
{
    if (!(types_taken(rule) & type_of(value)))
        return INT32_MIN;
    int score = rule->constant && !json_equal(rule->constant, value) ? -1000 : 0;
    for (size_t i = 0; i < rule->member_count; i++) {
        const struct schema_member *member = &rule->members[i];
        const json_t *given = json_object_get(value, member->name);
        if (given && member->rule->constant)
            score += json_equal(member->rule->constant, given) ? 1000 : -1000;
        else if (given)
            score += member->required ? 20 : 1;
        else if (member->required)
            score -= 10;
    }
    return score;
}

static const struct schema_rule *choose_branch(const struct schema_rule *rule, const json_t *value)
{
    while (rule->branch_count) {
        const struct schema_rule *best = rule->branches[0];
        for (size_t i = 1; i < rule->branch_count; i++)
            if (fit(rule->branches[i], value) > fit(best, value))
                best = rule->branches[i];
        rule = best;
    }
    return rule;
}

static bool check_choice(const struct schema_rule *rule, const json_t *value, const struct place *place,
                         struct fault *fault)
{
    bool allowed = rule->constant ? json_equal(rule->constant, value) : !rule->choices;
    for (size_t i = 0; i < json_array_size(rule->choices); i++)
        allowed |= json_equal(json_array_get(rule->choices, i), value);
    if (allowed)
        return true;
    struct bytes list = {0};
    json_print(rule->constant ? rule->constant : rule->choices, &list);
    return refuse_listing(fault, place, rule->constant ? "must be" : "must be one of", &list);
}

static bool check_number(const struct schema_rule *rule, double number, const struct place *place,
                         struct fault *fault)
{
    if (number < rule->minimum)
        return refuse(fault, place, "must be at least %.16g, not %.16g", rule->minimum, number);
    if (number <= rule->exclusive_minimum)
        return refuse(fault, place, "must be more than %.16g, not %.16g", rule->exclusive_minimum, number);
    if (number > rule->maximum)
        return refuse(fault, place, "must be at most %.16g, not %.16g", rule->maximum, number);
    return true;
}

static bool check_string(const struct schema_rule *rule, const char *text, const struct place *place,
                         struct fault *fault)
{
    double characters = 0;
    for (; *text; text++)
        characters += (*text & 0xC0) != 0x80;
    if (characters < rule->min_length)
        return refuse(fault, place, "must have at least %.0f characters", rule->min_length);
    if (characters > rule->max_length)
        return refuse(fault, place, "must have at most %.0f characters", rule->max_length);
    return true;
}

static bool check(const struct schema_rule *rule, json_t *value, const struct place *place,
                  struct fault *fault);

/* 3.0 is a whole number, and whoever reads it later should find one. */
static json_t *as_integer(const json_t *value)
{
    return json_is_real(value) && type_of(value) == TYPE_INTEGER
               ? json_integer((json_int_t)json_real_value(value))
               : NULL;
}

static bool check_array(const struct schema_rule *rule, json_t *array, const struct place *place,
                        struct fault *fault)
{
    size_t count = json_array_size(array);
    if ((double)count < rule->min_items)
        return refuse(fault, place, "must have at least %.0f items, not %zu", rule->min_items, count);
    if ((double)count > rule->max_items) {
        refuse(fault, place, "must have at most %.0f items, not %zu", rule->max_items, count);
        if (rule->max_items > MOST_ITEMS_OF_A_TUPLE)
            fault->code = FAULT_TOO_LARGE;
        return false;
    }
    for (size_t i = 0; rule->items && i < count; i++) {
        json_t *whole = as_integer(json_array_get(array, i));
        if (whole)
            json_array_set_new(array, i, whole);
        if (!check(rule->items, json_array_get(array, i), &(struct place){place, NULL, i, place->depth + 1},
                   fault))
            return false;
    }
    return true;
}

static const struct schema_member *member_named(const struct schema_rule *rule, const char *name)
{
    for (size_t i = 0; i < rule->member_count; i++)
        if (strcmp(rule->members[i].name, name) == 0)
            return &rule->members[i];
    return NULL;
}

static bool check_names(const struct schema_rule *rule, json_t *object, const struct place *place,
                        struct fault *fault)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        if (member_named(rule, name))
            continue;
        struct bytes list = {0};
        list_members(rule, &list);
        return refuse_listing(fault, &(struct place){place, name},
                              "is not a known field. The fields here are:", &list);
    }
    return true;
}

static bool check_object(const struct schema_rule *rule, json_t *object, const struct place *place,
                         struct fault *fault)
{
    if (!rule->takes_other_members && !check_names(rule, object, place, fault))
        return false;
    for (size_t i = 0; i < rule->member_count; i++) {
        const struct schema_member *member = &rule->members[i];
        struct place inner = {place, member->name, 0, place->depth + 1};
        json_t *value = json_object_get(object, member->name);
        json_t *replacement = value ? as_integer(value) : json_deep_copy(member->default_value);
        if (replacement)
            json_object_set_new_nocheck(object, member->name, value = replacement);
        if (!value && member->required)
            return refuse(fault, &inner, "is required");
        if (value && !check(member->rule, value, &inner, fault))
            return false;
    }
    return true;
}

static bool check(const struct schema_rule *rule, json_t *value, const struct place *place,
                  struct fault *fault)
{
    if (place->depth > MOST_DEPTH)
        return refuse(fault, place, "is nested more than %d deep", MOST_DEPTH);
    if (!(types_taken(rule) & type_of(value)))
        return refuse_type(fault, place, rule);
    rule = choose_branch(rule, value);
    if (!check_choice(rule, value, place, fault))
        return false;
    if (json_is_number(value))
        return check_number(rule, json_number_value(value), place, fault);
    if (json_is_string(value))
        return check_string(rule, json_string_value(value), place, fault);
    if (json_is_array(value))
        return check_array(rule, value, place, fault);
    return !json_is_object(value) || check_object(rule, value, place, fault);
}

bool schema_check(const char *name, json_t *value, struct fault *fault)
{
    const struct schema_rule *rule = rule_of_schema(name);
    if (!rule)
        return fault_set(fault, FAULT_INTERNAL, "The schema %s is missing.", name);
    return check(rule, value, &(struct place){0}, fault);
}

/* What the text of a query parameter stands for, or NULL to keep it as text. Arrays are between commas. */
static json_t *convert(const struct schema_rule *rule, const char *text)
{
    unsigned types = types_taken(rule);
    if (types & TYPE_BOOLEAN && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        return json_boolean(*text == 't');
    char *end;
    double number = strtod(text, &end);
    if (types & TYPE_NUMBER && end != text && !*end && isfinite(number))
        return json_of_number(number);
    if (!(types & TYPE_ARRAY) || types & TYPE_STRING)
        return NULL;
    json_t *array = json_array();
    const struct schema_rule *items = choose_branch(rule, array)->items;
    char *copy = text_copy(text);
    for (char *rest = copy, *part; (part = strsep(&rest, ","));) {
        json_t *item = items ? convert(items, part) : NULL;
        json_array_append_new(array, item ? item : json_of_text(part));
    }
    free(copy);
    return array;
}

bool schema_check_query(const char *operation_id, json_t *query, struct fault *fault)
{
    const struct schema_rule *rule = rule_of_query(operation_id);
    if (!rule)
        return fault_set(fault, FAULT_INTERNAL, "The operation %s is missing.", operation_id);
    for (size_t i = 0; i < rule->member_count; i++) {
        const char *text = json_get_text(query, rule->members[i].name);
        json_t *value = text ? convert(rule->members[i].rule, text) : NULL;
        if (value)
            json_object_set_new(query, rule->members[i].name, value);
    }
    return check(rule, query, &(struct place){0}, fault);
}
