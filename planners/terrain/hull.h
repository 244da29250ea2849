/* The upper convex hull of points along a leg: x is the fraction of the leg, from 0 to 1, and y a height. A
 * line that passes over these few points passes over all. Start from {0}, and free items. */
#pragma once

#include "models/base/memory.h"
#include "models/base/vec.h"

struct hull {
    struct vec2 *items;
    size_t count, capacity;
};

static inline void hull_reserve(struct hull *hull, size_t more)
{
    if (hull->count + more <= hull->capacity)
        return;
    hull->capacity = 2 * (hull->count + more);
    hull->items = memory_resize(hull->items, hull->capacity, sizeof *hull->items);
}

/* Keeps, of two or more points in the order of x, those of the hull. */
void hull_tighten(struct hull *hull);
/* Makes it one straight line. */
void hull_set_level(struct hull *hull, double first, double last);
double hull_at(const struct hull *hull, double x);
/* Adds a point anywhere. */
void hull_raise(struct hull *hull, double x, double y);
