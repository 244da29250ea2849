/* Generated relief, for the demo, tests and benchmarks. */
#pragma once

#include <stdint.h>

/* Ridges and valleys between about 500 and 2,500 m, row after row, for terrain_new(). A seed gives the same
 * land at any cell size. */
float *mountains_generate(int columns, int rows, double cell_m, uint64_t seed);
