#include "models/learning/matrix.h"

#include <cblas.h>

void matrix_multiply(const struct product *p)
{
    cblas_sgemm(CblasRowMajor, p->left_is_transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, p->rows,
                p->columns, p->depth, 1, p->left, p->left_is_transposed ? p->rows : p->depth, p->right,
                p->columns, 0, p->out, p->columns);
    for (int row = 0, at = 0; row < p->rows; row++)
        for (int column = 0; column < p->columns; column++, at++) {
            float value = p->out[at] + (p->bias ? p->bias[column] : 0);
            bool is_off = (p->rectify && value < 0) || (p->gate && p->gate[at] <= 0);
            p->out[at] = is_off ? 0 : value;
        }
}

void matrix_transpose(const float *matrix, int rows, int columns, float *out)
{
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            out[column * rows + row] = matrix[row * columns + column];
}
