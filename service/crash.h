/* Counts a fatal signal against the job that raised it, so that one bad job cannot end every restart. */
#pragma once

#include <stdint.h>

#include "service/options.h"

#define BLAME_COMMAND "blame"
enum { MOST_JOB_THREADS = 4096, SIGNAL_STACK_BYTES = 64 << 10 };

void crash_watch(const struct options *options);

/* Called by each thread that runs jobs, with a number of its own and a stack that lasts as long as it does.
 */
void crash_enter_thread(int number, char stack[SIGNAL_STACK_BYTES]);
void crash_leave_thread(const char stack[SIGNAL_STACK_BYTES]);
void crash_set_job(int thread_number, int64_t job); /* 0 between jobs */

/* What the crashed process becomes. The arguments are the job and the signal, by which it then ends. */
int blame_command(const struct options *options);
