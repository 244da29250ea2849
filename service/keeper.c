/* Keeps the store in step with the workers: heartbeats that carry starts and progress, ends that must be
 * recorded however long the store is away or full, and the jobs of processes that are gone. */
#include "api/formats/json.h"
#include "models/base/memory.h"
#include "service/log.h"
#include "service/run.h"

#define TICK_S 0.01
#define PROGRESS_S 0.1
#define CHORES_S 0.5
#define DOZE_AFTER_S 1.0

/* Ends ------------------------------------------------------------------------------------------------- */

static void count_end(struct runner *runner, const struct run *run)
{
    struct kind_totals *totals = runner->totals;
    while (totals->kind && totals->kind != run->kind)
        totals++;
    totals->kind = run->kind;
    totals->successful += run->end.successful;
    totals->failed += !run->end.successful;
    histogram_add(&totals->durations, run->seconds);
}

static void log_end(const struct run *run)
{
    bool is_ours = !run->end.successful && run->fault.code == FAULT_INTERNAL;
    enum log_level level = is_ours ? LOG_ERROR : LOG_INFO;
    if (log_wants(level))
        log_event(level, "job_ended", run->lease.job, run->end.successful ? NULL : &run->fault,
                  json_pack("{ss ss so}", "kind", run->kind ? run->kind->name : "", "status",
                            run->end.lost         ? "superseded"
                            : run->end.successful ? "successful"
                                                  : "failed",
                            "ms", json_of_rounded(1000 * run->seconds, 3)));
}

static void on_recorded(struct job_end *end, const struct fault *fault)
{
    struct run *run = (struct run *)((char *)end - offsetof(struct run, end));
    struct runner *runner = run->runner;
    if (!fault) {
        log_end(run);
    } else if (fault->code == FAULT_INTERNAL && end->successful) { /* the store will never take this result */
        run->fault = *fault;
        run_fail(run);
    } else if (!run->was_refused) {
        run->was_refused = true;
        log_event(LOG_ERROR, "job_end_waits_for_store", end->lease.job, fault, NULL);
    }
    pthread_mutex_lock(&runner->lock);
    if (fault)
        TAILQ_INSERT_TAIL(&runner->unrecorded, run, link);
    else if (run->kind && !end->lost)
        count_end(runner, run);
    runner->ends_in_flight--;
    pthread_cond_broadcast(&runner->eased);
    pthread_mutex_unlock(&runner->lock);
    if (!fault)
        run_free(run);
}

void keeper_record(struct run *run)
{
    struct runner *runner = run->runner;
    pthread_mutex_lock(&runner->lock);
    runner->ends_in_flight++;
    pthread_mutex_unlock(&runner->lock);
    run->end.lease = run->lease;
    run->end.started_us = run->started_us;
    run->end.done = on_recorded;
    store_finish(runner->api->store, &run->end);
}

void keeper_retry_ends(struct runner *runner)
{
    struct runs runs = TAILQ_HEAD_INITIALIZER(runs);
    pthread_mutex_lock(&runner->lock);
    TAILQ_CONCAT(&runs, &runner->unrecorded, link);
    pthread_mutex_unlock(&runner->lock);
    for (struct run *run, *next = TAILQ_FIRST(&runs); (run = next);) {
        next = TAILQ_NEXT(run, link);
        keeper_record(run);
    }
}

/* Heartbeats ------------------------------------------------------------------------------------------- */

struct heartbeats {
    struct heartbeat *items;
    size_t count, capacity;
};

static bool is_due(const struct runner *runner, const struct run *run, double now_s)
{
    bool is_shared = store_is_shared(runner->api->store);
    double silent_s = now_s - run->beaten_s;
    if (run->cancelled || (!run->began_s && !is_shared))
        return false;
    if (!run->beaten_s) /* most jobs end before this, and never need one */
        return now_s - run->began_s > TICK_S / 2;
    return (run->progress != run->beaten_progress && silent_s > PROGRESS_S) ||
           (is_shared && silent_s > runner->lease_s / 4);
}

static void note_beats(struct runner *runner, const struct heartbeats *beats, double now_s)
{
    struct run *run;
    TAILQ_FOREACH(run, &runner->running, link)
    {
        for (const struct heartbeat *beat = beats->items; beat < beats->items + beats->count; beat++) {
            if (beat->lease.job != run->lease.job || beat->lease.attempt != run->lease.attempt)
                continue;
            run->beaten_s = now_s;
            run->beaten_progress = beat->progress;
            if (beat->lost)
                run_lose(run);
        }
    }
}

static bool send_beats(struct runner *runner, struct fault *fault)
{
    double now_s = clock_seconds();
    struct heartbeats beats = {0};
    struct run *run;
    pthread_mutex_lock(&runner->lock);
    TAILQ_FOREACH(run, &runner->running, link)
    {
        if (is_due(runner, run, now_s))
            PUSH(&beats, (struct heartbeat){run->lease, run->started_us, run->progress});
    }
    pthread_mutex_unlock(&runner->lock);
    if (!beats.count)
        return true;
    bool sent = store_beat(runner->api->store, beats.items, beats.count, fault);
    pthread_mutex_lock(&runner->lock);
    if (sent)
        note_beats(runner, &beats, now_s);
    pthread_mutex_unlock(&runner->lock);
    free(beats.items);
    return sent;
}

/* Chores ----------------------------------------------------------------------------------------------- */

void fill_interrupted(struct fault *fault)
{
    fault_fill(
        fault, FAULT_INTERRUPTED, "",
        "The daemon stopped before this job ended. It is not run again, since nobody may be watching the "
        "aircraft. Check the vehicle's mission, then send the job again.");
}

bool keeper_recover(struct runner *runner, struct fault *fault)
{
    struct fault interrupted;
    fill_interrupted(&interrupted);
    struct printed_verdict printed = {0};
    struct verdict verdict = verdict_of_fault(&interrupted, &printed);
    int64_t count;
    bool recovered = store_recover(runner->api->store, &verdict, &count, fault);
    printed_verdict_clear(&printed);
    if (count)
        log_event(LOG_INFO, "jobs_recovered", 0, NULL, json_pack("{sI}", "count", (json_int_t)count));
    return recovered;
}

/* News only hastens a worker; this finds the work whatever was missed. */
static bool do_chores(struct runner *runner, struct fault *fault)
{
    struct store *store = runner->api->store;
    keeper_retry_ends(runner);
    pthread_mutex_lock(&runner->lock);
    runner_wake_lanes(runner);
    pthread_mutex_unlock(&runner->lock);
    if (!store_is_shared(store))
        return true;
    for (size_t i = FIRST_LINK_LANE; i < runner->lane_count; i++) {
        if (!store_keep_lane(store, runner->lanes[i].name, fault))
            return false;
    }
    return keeper_recover(runner, fault);
}

/* False once the runner stops. */
static bool rest(struct runner *runner, bool is_troubled)
{
    pthread_mutex_lock(&runner->lock);
    double now_s = clock_seconds();
    bool is_quiet = TAILQ_EMPTY(&runner->running) && now_s - runner->last_start_s > DOZE_AFTER_S;
    runner->keeper_is_dozing = is_quiet;
    if (!runner->is_stopping)
        wait_until(&runner->keeper_wake, &runner->lock,
                   now_s + (is_quiet || is_troubled ? CHORES_S : TICK_S));
    runner->keeper_is_dozing = false;
    bool goes_on = !runner->is_stopping;
    pthread_mutex_unlock(&runner->lock);
    return goes_on;
}

void *keeper_run(void *argument)
{
    struct runner *runner = argument;
    pthread_setname_np(pthread_self(), "keeper");
    bool is_troubled = false;
    for (double chores_s = clock_seconds(); rest(runner, is_troubled);) {
        api_shed_cache(runner->api);
        struct fault fault;
        bool is_well = send_beats(runner, &fault);
        if (is_troubled || clock_seconds() - chores_s >= CHORES_S) {
            chores_s = clock_seconds();
            is_well = do_chores(runner, &fault) && is_well;
        }
        if (is_well == is_troubled)
            log_event(is_well ? LOG_INFO : LOG_ERROR, is_well ? "store_is_back" : "store_fails", 0,
                      is_well ? NULL : &fault, NULL);
        is_troubled = !is_well;
    }
    return NULL;
}
