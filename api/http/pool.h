/* Threads that run tasks in the order given. They are started as they are needed, up to a bound. */
#pragma once

#include <sys/queue.h>

struct task {
    STAILQ_ENTRY(task) link;
    void (*run)(struct task *task);
};

struct pool *pool_new(int most_threads);
void pool_add(struct pool *pool, struct task *task); /* from one thread */
void pool_free(struct pool *pool);                   /* after the tasks that were added */
