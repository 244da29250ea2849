/* Stable-Baselines3 as a peer. SB3_PYTHON names an interpreter that has it. */
#pragma once

/* Prints our rate of updates, beside that of its "dqn" or "ddpg" with the same hidden layers and batch where
 * the peer is installed. */
void bench_row_beside_sb3(const char *what, double updates_per_s, const char *method, int inputs, int actions,
                          int batch, const int *hidden, int hidden_count);
