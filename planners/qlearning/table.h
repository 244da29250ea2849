/* The sparse Q table: a row for each cell that the learner has entered. Start from {0}. */
#pragma once

#include "planners/voxel/grid.h"

enum { Q_WIDTH = 28 }; /* the 26 moves, padded for vectors */

struct q_row {
    float q[Q_WIDTH]; /* -INFINITY for a move that may not be made */
    float arrival;    /* the part of a move's reward that depends on where it ends */
    float potential;  /* the part that depends on where it begins */
    uint32_t moves;
    uint32_t walk; /* the last greedy walk that came by */
};

struct q_table {
    struct {
        struct q_row **items; /* rows never move */
        size_t count, capacity;
    } pages;
    struct q_slot {
        uint64_t key;
        struct q_row *row;
    } * slots;
    size_t slot_count, row_count;
};

/* *is_new tells that the row was just made, and is for the caller to fill. */
struct q_row *q_table_row(struct q_table *table, uint64_t key, bool *is_new);
void q_table_clear(struct q_table *table);

float q_best_value(const struct q_row *row);
