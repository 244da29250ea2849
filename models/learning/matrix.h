/* The one matrix product that networks need. Matrices are dense and row-major. Any thread may call. */
#pragma once

#include <stdbool.h>

/* out[rows][columns] = left[rows][depth] * right[depth][columns] + bias[columns], then ReLU if asked. */
struct product {
    int rows, depth, columns;
    const float *left, *right;
    bool left_is_transposed; /* it is stored as [depth][rows] */
    const float *bias;       /* or NULL */
    bool rectify;
    const float *gate; /* or NULL; shaped like out, which becomes 0 wherever this is not positive */
    float *out;
};

void matrix_multiply(const struct product *product);
void matrix_transpose(const float *matrix, int rows, int columns, float *out);
