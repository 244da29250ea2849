/* The sparse Q table: a row for each cell that the learner has entered. Start from {0}. */
#pragma once

#include "planners/voxel/grid/grid.h"

enum { Q_WIDTH = 28, Q_PAGE_ROWS = 256 }; /* the 26 moves, padded for vectors */

struct q_row {
    float q[Q_WIDTH];          /* -INFINITY for a move that may not be made */
    uint32_t next[GRID_MOVES]; /* the row where each linked move ends */
    uint32_t moves, linked;    /* bit masks: those that may be made, and those that end on a row */
    float arrival;             /* the part of a move's reward that depends on where it ends */
    float potential;           /* the part that depends on where it begins */
    float shared;              /* the value that its neighbours last learned from */
    float penalty;             /* taken off the moves that end on no row */
    uint32_t walk;             /* the last greedy walk that came by */
};

struct q_table {
    struct {
        struct q_row **items; /* rows never move */
        size_t count, capacity;
    } pages;
    struct q_slot {
        uint32_t key, row_after; /* 0 for an empty slot */
    } * slots;
    uint32_t slot_count, row_count;
};

/* Adds the row of a cell that has none, and links it with the rows that its moves reach. Moves are taken to
 * be reversible. The caller fills in the values. */
struct q_row *q_table_add(struct q_table *table, struct cell size, struct cell cell, uint32_t moves);
void q_table_clear(struct q_table *table);

static inline struct q_row *q_table_row(const struct q_table *table, uint32_t number)
{
    return &table->pages.items[number / Q_PAGE_ROWS][number % Q_PAGE_ROWS];
}

float q_best_value(const struct q_row *row);
