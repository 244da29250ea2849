/* Workers, in lanes: planning, background work at a low priority, and one for each link.
 *
 * An idle worker claims for its whole lane. It starts a job once that fits the memory budget, hands the end
 * to the store without waiting for the disk, and goes on to the next. */
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include "api/mavlink/link.h"
#include "models/base/memory.h"
#include "service/crash.h"
#include "service/log.h"
#include "service/run.h"

enum {
    PLANNING_NICENESS = 4,
    BACKGROUND_NICENESS = 19,
    MOST_ENDS_IN_FLIGHT = 64,
    LISTENED_FOR_S = 5,
    STORE_RETRY_US = 250000
};

struct worker {
    struct runner *runner;
    struct lane *lane;
    int number;
    pthread_t thread;
    char signal_stack[SIGNAL_STACK_BYTES];
};

struct claims {
    struct worker *worker;
    struct runs runs;
};

static void add_claim(void *visitor, const struct claimed_job *job)
{
    struct claims *claims = visitor;
    struct run *run = run_new(claims->worker->runner, claims->worker->lane, job);
    TAILQ_INSERT_TAIL(&claims->runs, run, link);
}

/* Called with the lock held, which it lets go meanwhile. After a failure the keeper wakes the lane again. */
static void claim(struct worker *worker)
{
    struct runner *runner = worker->runner;
    struct lane *lane = worker->lane;
    struct claims claims = {worker, TAILQ_HEAD_INITIALIZER(claims.runs)};
    struct fault unused;
    lane->may_have_work = false;
    lane->is_claiming = true;
    pthread_mutex_unlock(&runner->lock);
    bool claimed = store_claim(runner->api->store, lane->name, &lane->position, add_claim, &claims, &unused);
    pthread_mutex_lock(&runner->lock);
    lane->is_claiming = false;
    lane->may_have_work |= claimed && lane->position.may_have_more;
    TAILQ_CONCAT(&lane->ready, &claims.runs, link);
}

/* Returns with the job among the running ones, or NULL when the runner stops. */
static struct run *next_run(struct worker *worker)
{
    struct runner *runner = worker->runner;
    struct lane *lane = worker->lane;
    struct run *run = NULL;
    pthread_mutex_lock(&runner->lock);
    while (!run && !runner->is_stopping) {
        if (runner->ends_in_flight >= MOST_ENDS_IN_FLIGHT || !TAILQ_EMPTY(&runner->unrecorded))
            pthread_cond_wait(&runner->eased, &runner->lock);
        else if ((run = TAILQ_FIRST(&lane->ready)))
            TAILQ_REMOVE(&lane->ready, run, link);
        else if (lane->may_have_work && !lane->is_claiming)
            claim(worker);
        else
            pthread_cond_wait(&lane->has_news, &runner->lock);
    }
    if (run) {
        TAILQ_INSERT_TAIL(&runner->running, run, link);
        runner->last_start_s = clock_seconds();
        if (runner->keeper_is_dozing)
            pthread_cond_signal(&runner->keeper_wake);
    }
    if (lane->may_have_work || !TAILQ_EMPTY(&lane->ready))
        pthread_cond_signal(&lane->has_news);
    pthread_mutex_unlock(&runner->lock);
    return run;
}

/* Returns once the job's memory fits, or it is cancelled. */
static void admit(struct runner *runner, struct run *run)
{
    budget_take(runner->api->budget, &run->memory, run->memory_bytes, &run->context.watch);
    pthread_mutex_lock(&runner->lock);
    run->lane->busy++;
    run->began_s = clock_seconds();
    run->started_us = wall_clock_us();
    pthread_mutex_unlock(&runner->lock);
}

/* What may happen only once must be on record, and not cancelled, before it begins. */
static bool may_begin(struct run *run)
{
    if (!run->kind || !run->kind->runs_once)
        return true;
    struct heartbeat beat = {.lease = run->lease, .started_us = run->started_us};
    if (!store_beat(run->runner->api->store, &beat, 1, &run->fault))
        run_fail(run);
    else if (beat.lost)
        run->cancelled = true;
    return !run->end.verdict.outcome && !beat.lost;
}

/* A job does not fail because the store was away or full when it wanted its map or a checkpoint. */
static void execute(struct run *run)
{
    while (!run->cancelled) {
        run_execute(run);
        bool store_failed = run->fault.code == FAULT_UNAVAILABLE || run->fault.code == FAULT_STORAGE_FULL;
        if (run->end.successful || !store_failed || run->kind->runs_once)
            return;
        usleep(STORE_RETRY_US);
    }
}

static void give_up(struct run *run)
{
    struct fault unused; /* then its lease runs out, or the next start finds it */
    store_release(run->runner->api->store, run->lease, &unused);
    log_event(LOG_INFO, "job_put_back", run->lease.job, NULL, NULL);
    run_free(run);
}

static void conclude(struct runner *runner, struct run *run)
{
    budget_give_back(runner->api->budget, &run->memory);
    pthread_mutex_lock(&runner->lock);
    TAILQ_REMOVE(&runner->running, run, link);
    run->lane->busy--;
    run->seconds = clock_seconds() - run->began_s;
    bool is_lost = run->is_lost, was_cut_short = run->cancelled;
    pthread_mutex_unlock(&runner->lock);
    if (is_lost) {
        log_event(LOG_INFO, "job_stopped", run->lease.job, NULL, NULL);
        run_free(run);
    } else if (was_cut_short && !(run->kind && run->kind->runs_once)) {
        give_up(run);
    } else {
        if (was_cut_short && !run->end.successful) {
            fill_interrupted(&run->fault);
            run_fail(run);
        }
        keeper_record(run);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct runner *runner = worker->runner;
    crash_enter_thread(worker->number, worker->signal_stack);
    /* Answering requests comes before planning, and planning before training. */
    int niceness = worker->lane == &runner->lanes[BACKGROUND] ? BACKGROUND_NICENESS
                   : worker->lane == &runner->lanes[PLANNING] ? PLANNING_NICENESS
                                                              : 0;
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + niceness);
    for (struct run *run; (run = next_run(worker));) {
        admit(runner, run);
        log_event(LOG_DEBUG, "job_started", run->lease.job, NULL, NULL);
        crash_set_job(worker->number, run->lease.job);
        if (may_begin(run))
            execute(run);
        crash_set_job(worker->number, 0);
        conclude(runner, run);
    }
    crash_leave_thread(worker->signal_stack);
    return NULL;
}

int runner_idle_cores(struct runner *runner, const struct lane *lane)
{
    pthread_mutex_lock(&runner->lock);
    int idle = runner->cores - runner->lanes[PLANNING].busy;
    if (lane == &runner->lanes[BACKGROUND])
        idle -= lane->busy;
    pthread_mutex_unlock(&runner->lock);
    return idle > 0 ? idle : 0;
}

/* News ------------------------------------------------------------------------------------------------- */

void run_lose(struct run *run)
{
    run->is_lost = true;
    run->cancelled = true;
}

static void wake_lane(struct lane *lane)
{
    lane->may_have_work = true;
    pthread_cond_signal(&lane->has_news);
}

void runner_wake_lanes(struct runner *runner)
{
    for (size_t i = 0; i < runner->lane_count; i++)
        wake_lane(&runner->lanes[i]);
}

static void tell_runs(struct runs *runs, const struct news *news)
{
    struct run *run;
    TAILQ_FOREACH(run, runs, link)
    {
        if (news->kind == NEWS_MISSED) {
            run->beaten_s = 0;
            run->has_advice = true;
        } else if (run->lease.job != news->job) {
            continue;
        } else if (news->kind == NEWS_ENDED) {
            run_lose(run);
        } else if (news->kind == NEWS_ADVICE) {
            run->has_advice = true;
        } else {
            run->listened_until_s = clock_seconds() + LISTENED_FOR_S;
            if (strcmp(news->text, "new") == 0)
                run_replay_events(run);
        }
    }
}

void runner_hear(struct runner *runner, const struct news *news)
{
    if (news->kind == NEWS_CHANGED || news->kind == NEWS_EVENT || news->kind == NEWS_MAP_GONE ||
        news->kind == NEWS_MODEL_GONE)
        return;
    pthread_mutex_lock(&runner->lock);
    for (struct lane *lane = runner->lanes; lane < runner->lanes + runner->lane_count; lane++) {
        if (news->kind == NEWS_MISSED || (news->kind == NEWS_QUEUED && strcmp(lane->name, news->text) == 0))
            wake_lane(lane);
        if (news->kind != NEWS_QUEUED)
            tell_runs(&lane->ready, news);
    }
    if (news->kind != NEWS_QUEUED)
        tell_runs(&runner->running, news);
    pthread_mutex_unlock(&runner->lock);
}

void runner_print_metrics(struct runner *runner, struct bytes *out)
{
    pthread_mutex_lock(&runner->lock);
    gauge_print("sortie_workers", "Threads that plan.", runner->lanes[PLANNING].threads, out);
    gauge_print("sortie_workers_busy", "Threads that plan now.", runner->lanes[PLANNING].busy, out);
    gauge_print("sortie_job_memory_bytes", "What running jobs and large bodies may need.",
                (double)budget_taken_bytes(runner->api->budget), out);
    gauge_print("sortie_job_memory_budget_bytes", "What they may use.", (double)runner->api->memory_budget,
                out);
    const struct kind_totals *totals, *end = runner->totals + MOST_JOB_KINDS;
    metric_print_head("sortie_jobs_total", "counter", "Jobs that this process ran to their end.", out);
    for (totals = runner->totals; totals < end && totals->kind; totals++)
        bytes_printf(out,
                     "sortie_jobs_total{kind=\"%s\",status=\"successful\"} %" PRIu64 "\n"
                     "sortie_jobs_total{kind=\"%s\",status=\"failed\"} %" PRIu64 "\n",
                     totals->kind->name, totals->successful, totals->kind->name, totals->failed);
    metric_print_head("sortie_job_seconds", "histogram", "How long they ran.", out);
    for (totals = runner->totals; totals < end && totals->kind; totals++) {
        char labels[48];
        snprintf(labels, sizeof labels, "kind=\"%s\"", totals->kind->name);
        histogram_print(&totals->durations, "sortie_job_seconds", labels, out);
    }
    pthread_mutex_unlock(&runner->lock);
}

/* Start and end ---------------------------------------------------------------------------------------- */

struct runner *runner_new(const struct api *api, int workers, double lease_s)
{
    struct runner *runner = NEW(struct runner, 1);
    int cores = (int)uv_available_parallelism();
    *runner = (struct runner){.api = api,
                              .lease_s = lease_s,
                              .cores = workers < cores ? workers : cores,
                              .lane_count = FIRST_LINK_LANE + api->link_count,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .eased = PTHREAD_COND_INITIALIZER,
                              .keeper_wake = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&runner->running);
    TAILQ_INIT(&runner->unrecorded);
    runner->lanes = NEW(struct lane, runner->lane_count);
    runner->lanes[PLANNING] = (struct lane){LANE_PLANNING, workers};
    runner->lanes[BACKGROUND] = (struct lane){LANE_BACKGROUND, workers};
    for (size_t i = 0; i < runner->lane_count; i++) {
        struct lane *lane = &runner->lanes[i];
        if (i >= FIRST_LINK_LANE) {
            api_link_lane(api, link_name(api->links[i - FIRST_LINK_LANE]), lane->name);
            lane->threads = 1;
        }
        pthread_cond_init(&lane->has_news, NULL);
        TAILQ_INIT(&lane->ready);
        lane->may_have_work = true;
    }
    runner->workers = NEW(struct worker, 2 * (size_t)workers + api->link_count);
    return runner;
}

bool runner_start(struct runner *runner, struct fault *fault)
{
    if (!keeper_recover(runner, fault))
        return false;
    int error = pthread_create(&runner->keeper, NULL, keeper_run, runner);
    runner->has_keeper = !error;
    for (size_t i = 0; i < runner->lane_count; i++) {
        for (int count = 0; !error && count < runner->lanes[i].threads; count++) {
            struct worker *worker = &runner->workers[runner->worker_count];
            worker->runner = runner;
            worker->lane = &runner->lanes[i];
            worker->number = runner->worker_count % MOST_JOB_THREADS;
            error = pthread_create(&worker->thread, NULL, work, worker);
            runner->worker_count += !error;
        }
    }
    return !error || fault_set(fault, FAULT_INTERNAL, "A worker cannot start: %s.", strerror(error));
}

void runner_stop(struct runner *runner)
{
    pthread_mutex_lock(&runner->lock);
    runner->is_stopping = true;
    struct run *run;
    TAILQ_FOREACH(run, &runner->running, link)
    {
        run->cancelled = true;
    }
    for (size_t i = 0; i < runner->lane_count; i++)
        pthread_cond_broadcast(&runner->lanes[i].has_news);
    pthread_cond_broadcast(&runner->eased);
    pthread_cond_signal(&runner->keeper_wake);
    pthread_mutex_unlock(&runner->lock);
    for (int i = 0; i < runner->worker_count; i++)
        pthread_join(runner->workers[i].thread, NULL);
    if (runner->has_keeper)
        pthread_join(runner->keeper, NULL);
    keeper_retry_ends(runner);

    struct runs unstarted = TAILQ_HEAD_INITIALIZER(unstarted);
    pthread_mutex_lock(&runner->lock);
    while (runner->ends_in_flight)
        pthread_cond_wait(&runner->eased, &runner->lock);
    for (size_t i = 0; i < runner->lane_count; i++)
        TAILQ_CONCAT(&unstarted, &runner->lanes[i].ready, link);
    TAILQ_CONCAT(&unstarted, &runner->unrecorded, link);
    pthread_mutex_unlock(&runner->lock);
    for (struct run *next = TAILQ_FIRST(&unstarted); (run = next);) {
        next = TAILQ_NEXT(run, link);
        if (store_is_shared(runner->api->store) && !(run->kind && run->kind->runs_once))
            give_up(run);
        else
            run_free(run);
    }
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    free(runner->lanes);
    free(runner->workers);
    free(runner);
}
