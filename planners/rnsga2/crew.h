/* Runs independent tasks on the caller's thread and on whatever cores are idle. */
#pragma once

#include <stddef.h>

#include "models/base/watch.h"

enum { CREW_MOST_HANDS = 16 };

/* hand, below CREW_MOST_HANDS, tells apart the threads that run at one time. For results that do not depend
 * on the number of cores, a task's outcome must follow from its number alone. */
typedef void crew_task(void *context, size_t number, int hand);

/* Tasks are begun in the order of their numbers. Returns when all have ended, with the hands that it used. */
int crew_run(const struct watch *watch, size_t count, crew_task *task, void *context);
