#include "models/base/fault.h"

#include <stdarg.h>
#include <stdio.h>

#define FAULT_ROW(constant, name, status, title) {name, title, status},
static const struct {
    const char *name, *title;
    int http_status;
} faults[] = {FAULT_TABLE(FAULT_ROW)};

void fault_fill(struct fault *fault, enum fault_code code, const char *pointer, const char *format, ...)
{
    /* Built aside, since the arguments may point into the fault that is being replaced. */
    struct fault filled = {.code = code};
    snprintf(filled.pointer, sizeof filled.pointer, "%s", pointer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(filled.detail, sizeof filled.detail, format, arguments);
    va_end(arguments);
    *fault = filled;
}

void fault_nest(struct fault *fault, const char *format, ...)
{
    char parent[sizeof fault->pointer], child[sizeof fault->pointer];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parent, sizeof parent, format, arguments);
    va_end(arguments);
    snprintf(child, sizeof child, "%s", fault->pointer);
    snprintf(fault->pointer, sizeof fault->pointer, "%s%s", parent, child);
}

void fault_set_cause(struct fault *fault, const char *cause)
{
    snprintf(fault->cause, sizeof fault->cause, "%s", cause);
}

void fault_set_position(struct fault *fault, struct vec3 position)
{
    fault->has_position = true;
    fault->position = position;
}

const char *fault_name(enum fault_code code)
{
    return faults[code].name;
}

const char *fault_title(enum fault_code code)
{
    return faults[code].title;
}

int fault_http_status(enum fault_code code)
{
    return faults[code].http_status;
}
