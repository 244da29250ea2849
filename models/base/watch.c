#include "models/base/watch.h"

#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double time_s)
{
    time_t seconds = (time_t)time_s;
    struct timespec until = {seconds, (long)(1e9 * (time_s - (double)seconds))};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

bool watch_cancelled(const struct watch *watch)
{
    return watch->cancelled && atomic_load_explicit(watch->cancelled, memory_order_relaxed);
}

bool watch_stopped(const struct watch *watch)
{
    return watch_cancelled(watch) || (watch->deadline_s > 0 && clock_seconds() > watch->deadline_s);
}

bool watch_check(const struct watch *watch, struct fault *fault)
{
    if (!watch_stopped(watch))
        return true;
    if (watch_cancelled(watch))
        return fault_set(fault, FAULT_CANCELLED, "The job was cancelled.");
    return fault_at(fault, FAULT_NOT_FOUND_IN_TIME, "/time_limit",
                    "No route was found within time_limit. One may still exist: allow more time.");
}

void watch_progress(const struct watch *watch, double fraction)
{
    if (watch->on_progress)
        watch->on_progress(watch->listener, fraction);
}

int watch_idle_cores(const struct watch *watch)
{
    return watch->idle_cores ? watch->idle_cores(watch->listener) : 0;
}

void watch_doze(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    wait_until(condition, lock, clock_seconds() + 0.01);
}
