/* Threads that run tasks in the order given. They are started as they are needed, up to a bound. */
#pragma once

#include <sys/queue.h>

struct pool_task {
    STAILQ_ENTRY(pool_task) link;
    void (*run)(struct pool_task *task);
};

struct handler_pool *pool_new(int most_threads);
void pool_add(struct handler_pool *pool, struct pool_task *task); /* from one thread */
void pool_free(struct handler_pool *pool);                        /* after the tasks that were added */
