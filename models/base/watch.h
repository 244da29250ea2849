/* How long work is stopped and followed. {0} never stops and reports nothing. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "models/base/fault.h"

struct watch {
    const atomic_bool *cancelled; /* set by any thread */
    double deadline_s;            /* on clock_seconds(); 0 for none */
    void *listener;
    void (*on_progress)(void *listener, double fraction); /* cheap: the listener thins the calls */
    int (*idle_cores)(void *listener);                    /* that the job may borrow now, beside its own */
};

double clock_seconds(void); /* monotonic */
/* pthread_cond_wait() until that clock shows time_s at the latest. */
void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double time_s);

/* Long loops ask at least every 20 ms, so that a cancelled job frees its worker within 100 ms. */
bool watch_cancelled(const struct watch *watch);
bool watch_stopped(const struct watch *watch); /* cancelled, or past the deadline */
/* True while work may go on; otherwise FAULT_CANCELLED or FAULT_NOT_FOUND_IN_TIME. */
bool watch_check(const struct watch *watch, struct fault *fault);
void watch_progress(const struct watch *watch, double fraction);
int watch_idle_cores(const struct watch *watch);

/* pthread_cond_wait() for at most 10 ms, for a wait that must also notice a watch. */
void watch_doze(pthread_cond_t *condition, pthread_mutex_t *lock);
