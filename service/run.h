/* One job in the hands of this process, and the runner's own parts. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "api/http/metrics.h"
#include "service/runner.h"

struct printed_verdict {
    struct bytes outcome, summary, route_ends;
};

struct verdict verdict_of_fault(const struct fault *fault, struct printed_verdict *printed);
void printed_verdict_clear(struct printed_verdict *printed);

struct last_event {
    char *name, *text; /* the text as in NEWS_EVENT */
};

struct run {
    struct job_context context; /* first, so that its functions can find the rest */
    struct runner *runner;
    struct lane *lane;
    struct lease lease;
    TAILQ_ENTRY(run) link; /* in one of: its lane's ready list, running, unrecorded */
    char id[JOB_ID_SIZE], *name, *request;
    const struct job_kind *kind; /* NULL if this version lacks it */
    size_t memory_bytes;
    struct budget_claim memory;
    atomic_bool cancelled, has_advice;
    atomic_int progress;
    _Atomic double listened_until_s;

    /* Under the runner's lock. */
    double began_s, beaten_s; /* the second is 0 until the store knows that it runs */
    int64_t started_us;
    int beaten_progress;
    bool is_lost;
    struct {
        struct last_event *items;
        size_t count, capacity;
    } events;

    /* Its end, from the time when it has run. */
    struct job_end end;
    struct printed_verdict printed;
    struct fault fault;
    struct asset model;
    struct bytes model_file, model_description;
    double seconds;
    bool was_refused; /* by the store */
};
TAILQ_HEAD(runs, run);

struct lane {
    char name[LANE_SIZE];
    int threads, busy;
    pthread_cond_t has_news;
    struct runs ready;
    struct lane_position position;
    bool may_have_work, is_claiming;
};

enum { PLANNING, BACKGROUND, FIRST_LINK_LANE };

struct kind_totals {
    const struct job_kind *kind;
    uint64_t successful, failed;
    struct histogram durations;
};

struct runner {
    const struct api *api;
    double lease_s;
    int cores;
    struct lane *lanes;
    size_t lane_count;
    struct worker *workers;
    int worker_count;
    pthread_t keeper;
    bool has_keeper;

    pthread_mutex_t lock;
    pthread_cond_t eased; /* an end was recorded */
    pthread_cond_t keeper_wake;
    struct runs running, unrecorded;
    int ends_in_flight;
    bool is_stopping, keeper_is_dozing;
    double last_start_s;
    struct kind_totals totals[MOST_JOB_KINDS];
};

/* run.c */
struct run *run_new(struct runner *runner, struct lane *lane, const struct claimed_job *job);
void run_execute(struct run *run);       /* and fills in its end */
void run_fail(struct run *run);          /* makes run->fault its end */
void run_replay_events(struct run *run); /* under the runner's lock */
void run_free(struct run *run);

/* runner.c */
int runner_idle_cores(struct runner *runner, const struct lane *lane);
void run_lose(struct run *run);                /* under the lock */
void runner_wake_lanes(struct runner *runner); /* under the lock */

/* keeper.c */
void *keeper_run(void *argument); /* the runner */
void fill_interrupted(struct fault *fault);
bool keeper_recover(struct runner *runner, struct fault *fault);
void keeper_record(struct run *run); /* its end, without blocking; then frees it */
void keeper_retry_ends(struct runner *runner);
