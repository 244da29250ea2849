#include "models/base/figures.h"

#include <math.h>
#include <string.h>

#include "models/base/memory.h"

const struct figure *figures_find(const struct figures *figures, const char *name)
{
    for (size_t i = 0; i < figures->count; i++)
        if (strcmp(figures->items[i].name, name) == 0)
            return &figures->items[i];
    return NULL;
}

static struct figure *slot(struct figures *figures, const char *name, enum figure_type type)
{
    const struct figure *found = figures_find(figures, name);
    if (found)
        return &figures->items[found - figures->items];
    PUSH(figures, (struct figure){.name = name, .type = type});
    return &figures->items[figures->count - 1];
}

void figures_set(struct figures *figures, const char *name, double number)
{
    slot(figures, name, FIGURE_NUMBER)->number = number;
}

void figures_add(struct figures *figures, const char *name, double number)
{
    slot(figures, name, FIGURE_NUMBER)->number += number;
}

void figures_set_flag(struct figures *figures, const char *name, bool flag)
{
    slot(figures, name, FIGURE_FLAG)->number = flag;
}

void figures_set_text(struct figures *figures, const char *name, const char *text)
{
    slot(figures, name, FIGURE_TEXT)->text = text;
}

void figures_append(struct figures *figures, const char *name, double number)
{
    struct figure *figure = slot(figures, name, FIGURE_SERIES);
    PUSH(&figure->series, number);
}

double figures_number(const struct figures *figures, const char *name)
{
    const struct figure *figure = figures_find(figures, name);
    return figure ? figure->number : NAN;
}

void figures_clear(struct figures *figures)
{
    for (size_t i = 0; i < figures->count; i++)
        free(figures->items[i].series.items);
    free(figures->items);
    *figures = (struct figures){0};
}
