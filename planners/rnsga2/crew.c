#include "planners/rnsga2/crew.h"

#include <pthread.h>

struct shift {
    crew_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int hands;
};

static void *work(void *argument)
{
    struct shift *shift = argument;
    int hand = atomic_fetch_add(&shift->hands, 1);
    for (size_t number; (number = atomic_fetch_add(&shift->next, 1)) < shift->count;)
        shift->task(shift->context, number, hand);
    return NULL;
}

int crew_run(const struct watch *watch, size_t count, crew_task *task, void *context)
{
    struct shift shift = {task, context, count};
    pthread_t helpers[CREW_MOST_HANDS - 1];
    int idle = count > 1 ? watch_idle_cores(watch) : 0, started = 0;
    while (started < idle && started < CREW_MOST_HANDS - 1 && (size_t)started + 1 < count &&
           pthread_create(&helpers[started], NULL, work, &shift) == 0)
        started++;
    work(&shift);
    for (int i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    return started + 1;
}
