/* The spline of least squared snap through points at given times. */
#pragma once

#include <stddef.h>

#include "models/route/trajectory/piece.h"

/* Takes the position of every knot and the whole state of the first and the last, and sets the derivatives of
 * those between. durations_s[i] lies between knots i and i + 1. Time and memory are linear in the count. */
void minimise_snap(struct kinematics *knots, const double *durations_s, size_t count);
