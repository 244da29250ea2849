#include "models/base/parallel.h"

#include <pthread.h>

struct thread_pool {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int threads;
};

static void *work(void *argument)
{
    struct thread_pool *pool = argument;
    int thread_index = atomic_fetch_add(&pool->threads, 1);
    for (size_t number; (number = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->context, number, thread_index);
    return NULL;
}

int parallel_for(const struct watch *watch, size_t count, parallel_task *task, void *context)
{
    struct thread_pool pool = {task, context, count};
    pthread_t threads[PARALLEL_MOST_THREADS - 1];
    int idle = count > 1 ? watch_idle_cores(watch) : 0, started = 0;
    while (started < idle && started < PARALLEL_MOST_THREADS - 1 && (size_t)started + 1 < count &&
           pthread_create(&threads[started], NULL, work, &pool) == 0)
        started++;
    work(&pool);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started + 1;
}
