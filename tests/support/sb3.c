#include "tests/support/sb3.h"

#include <stdio.h>
#include <stdlib.h>

#include "models/base/bytes.h"
#include "tests/support/bench.h"

void bench_row_beside_sb3(const char *what, double updates_per_s, const char *method, int inputs, int actions,
                          int batch, const int *hidden, int hidden_count)
{
    const char *python = getenv("SB3_PYTHON");
    if (!python || !*python) {
        bench_row(what, updates_per_s, "updates/s (set SB3_PYTHON for the peer)");
        return;
    }
    struct bytes command = {0};
    bytes_printf(&command, "\"$SB3_PYTHON\" tests/bench/support/sb3_updates.py %s %d %d %d", method, inputs,
                 actions, batch);
    for (int i = 0; i < hidden_count; i++)
        bytes_printf(&command, " %d", hidden[i]);
    FILE *peer = popen(command.data, "r");
    char line[64];
    if (!peer || !fgets(line, sizeof line, peer) || pclose(peer) != 0) {
        fprintf(stderr, "The peer failed: %s\n", command.data);
        exit(EXIT_FAILURE);
    }
    bytes_clear(&command);
    bench_row_beside(what, updates_per_s, "updates/s", "Stable-Baselines3", strtod(line, NULL), true);
}
