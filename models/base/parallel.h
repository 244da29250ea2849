/* A parallel loop: runs independent tasks on the caller's thread and on whatever cores are idle. */
#pragma once

#include <stddef.h>

#include "models/base/watch.h"

enum { PARALLEL_MOST_THREADS = 16 };

/* thread_index, below PARALLEL_MOST_THREADS, tells apart the threads that run at one time. For results that
 * do not depend on the number of cores, a task's outcome must follow from its number alone. */
typedef void parallel_task(void *context, size_t number, int thread_index);

/* Tasks are begun in the order of their numbers. Returns when all have ended, with the number of threads. */
int parallel_for(const struct watch *watch, size_t count, parallel_task *task, void *context);
