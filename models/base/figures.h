/* Named results, such as a planner's statistics or a model's evaluation, that the API reports as they are.
 * Start from {0}. Names and texts are not copied: pass string literals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum figure_type { FIGURE_NUMBER, FIGURE_FLAG, FIGURE_TEXT, FIGURE_SERIES };

struct figure {
    const char *name;
    enum figure_type type;
    double number; /* 0 or 1 for a flag */
    const char *text;
    struct {
        double *items;
        size_t count, capacity;
    } series;
};

struct figures {
    struct figure *items;
    size_t count, capacity;
};

void figures_set(struct figures *figures, const char *name, double number);
void figures_add(struct figures *figures, const char *name, double number); /* to what is there, or to 0 */
void figures_set_flag(struct figures *figures, const char *name, bool flag);
void figures_set_text(struct figures *figures, const char *name, const char *text);
void figures_append(struct figures *figures, const char *name, double number); /* to a series */
const struct figure *figures_find(const struct figures *figures, const char *name);
double figures_number(const struct figures *figures, const char *name); /* NAN when absent */
void figures_clear(struct figures *figures);
