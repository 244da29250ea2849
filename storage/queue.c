/* The table of jobs as a queue.
 *
 * PostgreSQL hands each job to one worker under a lease, which heartbeats renew. SQLite has one process, so
 * there a claim is only a read: the job stays accepted until its first heartbeat, and one that ends sooner
 * costs two writes in all. Either way a job may run twice, but only one end is ever recorded. */
#include <string.h>

#include "models/base/memory.h"
#include "storage/internal.h"

#define HOLDS_LEASE "id = $1 AND attempt = $2 AND " UNFINISHED

enum { CLAIMED_AHEAD = 64, CLAIMED_AHEAD_BYTES = 1 << 20 };

static void select_claims(struct sql *db, const struct store *store, const char *lane, int64_t position)
{
    if (sql_is_postgres(db))
        SQL(db,
            "UPDATE job SET status = 'running', attempt = attempt + 1, started = $2, "
            "lease_until = clock_us() + $3 WHERE id = (SELECT id FROM job WHERE status = 'accepted' AND "
            "lane = $1 ORDER BY lane, id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id, attempt, kind, name, "
            "(SELECT request FROM job_request WHERE job = id), memory_bytes",
            TEXT(lane), INTEGER(wall_clock_us()), INTEGER(store->settings.lease_us));
    else
        SQL(db,
            "SELECT id, attempt, kind, name, request, memory_bytes FROM job INDEXED BY job_queue "
            "CROSS JOIN job_request ON job = id WHERE status = 'accepted' AND lane = $1 AND id > $2 "
            "ORDER BY id",
            TEXT(lane), INTEGER(position));
}

bool store_claim(struct store *store, const char *lane, struct lane_position *position, claim_visitor *visit,
                 void *visitor, struct fault *fault)
{
    struct sql *db = store_borrow(store, fault);
    if (!db)
        return false;
    select_claims(db, store, lane, position->last_job);
    size_t count = 0, bytes = 0;
    for (; count < CLAIMED_AHEAD && bytes < CLAIMED_AHEAD_BYTES && sql_row(db); count++) {
        struct claimed_job job = {.lease = {sql_integer(db, 0), sql_integer(db, 1)},
                                  .kind = sql_text(db, 2),
                                  .name = sql_text(db, 3),
                                  .request = sql_text(db, 4),
                                  .memory_bytes = sql_integer(db, 5)};
        visit(visitor, &job);
        position->last_job = job.lease.job;
        bytes += strlen(job.request);
    }
    position->may_have_more = sql_is_postgres(db) ? count > 0 : sql_row(db);
    return store_return(store, db, fault);
}

struct heartbeats {
    struct heartbeat *items;
    size_t count;
};

static void beat(struct sql *db, struct store *store, void *argument)
{
    const struct heartbeats *beats = argument;
    for (size_t i = 0; i < beats->count; i++) {
        struct heartbeat *one = &beats->items[i];
        SQL(db,
            "UPDATE job SET status = 'running', started = $3, progress = $4, lease_until = clock_us() + $5 "
            "WHERE " HOLDS_LEASE,
            INTEGER(one->lease.job), INTEGER(one->lease.attempt), INTEGER(one->started_us),
            INTEGER(one->progress), INTEGER(store->settings.lease_us));
        one->lost = !db->changed;
        news_add(db, NEWS_CHANGED, one->lease.job, "");
    }
}

bool store_beat(struct store *store, struct heartbeat *beats, size_t count, struct fault *fault)
{
    return store_write(store, beat, &(struct heartbeats){beats, count}, fault);
}

static void keep_lane(struct sql *db, struct store *store, void *lane)
{
    SQL(db, "UPDATE job SET lease_until = clock_us() + $2 WHERE status = 'accepted' AND lane = $1",
        TEXT(lane), INTEGER(store->settings.lease_us));
}

bool store_keep_lane(struct store *store, const char *lane, struct fault *fault)
{
    return store_write(store, keep_lane, (void *)lane, fault);
}

static void record_end(struct sql *db, struct store *store, void *argument)
{
    struct job_end *end = argument;
    int64_t job = end->lease.job;
    SQL(db,
        "UPDATE job SET status = $3, started = $4, finished = $5, summary = $6, "
        "progress = CASE WHEN $3 = 'successful' THEN 100 ELSE progress END WHERE " HOLDS_LEASE,
        INTEGER(job), INTEGER(end->lease.attempt), TEXT(end->successful ? "successful" : "failed"),
        INTEGER(end->started_us), INTEGER(wall_clock_us()), TEXT(end->verdict.summary));
    end->lost = !db->changed;
    if (end->lost)
        return;
    SQL(db, "INSERT INTO job_outcome VALUES ($1, $2, $3)", INTEGER(job),
        TEXT(end->route_ends ? end->route_ends : ""),
        BLOB(end->verdict.outcome, strlen(end->verdict.outcome)));
    if (end->model)
        asset_insert(db, store, SHELF_MODELS, end->model);
    job_drop_working_state(db, job);
    news_add(db, NEWS_ENDED, job, "");
}

static void report_end(void *argument, const struct fault *fault)
{
    struct job_end *end = argument;
    end->done(end, fault);
}

void store_finish(struct store *store, struct job_end *end)
{
    store_write_later(store, record_end, end, report_end);
}

static void put_back(struct sql *db, struct store *store, void *argument)
{
    (void)store;
    const struct lease *lease = argument;
    SQL(db, "UPDATE job SET status = 'accepted', started = 0 WHERE " HOLDS_LEASE " RETURNING lane",
        INTEGER(lease->job), INTEGER(lease->attempt));
    if (!sql_row(db))
        return;
    news_add(db, NEWS_QUEUED, lease->job, sql_text(db, 0));
    news_add(db, NEWS_CHANGED, lease->job, "");
}

bool store_release(struct store *store, struct lease lease, struct fault *fault)
{
    return store_write(store, put_back, &lease, fault);
}

/* The jobs of a process that is gone. */
struct orphans {
    struct orphan {
        struct lease lease;
        int64_t started_us;
        bool must_fail;
    } * items;
    size_t count, capacity;
    const struct verdict *verdict; /* for those that must fail */
    int64_t blamed;
};

/* The statement that has just run gives id, attempt, started, and whether the job must fail. */
static void settle_orphans(struct sql *db, struct store *store, struct orphans *orphans)
{
    orphans->count = 0;
    while (sql_row(db))
        PUSH(orphans, (struct orphan){
                          {sql_integer(db, 0), sql_integer(db, 1)}, sql_integer(db, 2), sql_integer(db, 3)});
    for (size_t i = 0; i < orphans->count; i++) {
        struct orphan *job = &orphans->items[i];
        struct job_end end = {
            .lease = job->lease, .started_us = job->started_us, .verdict = *orphans->verdict};
        if (job->must_fail)
            record_end(db, store, &end);
        else
            put_back(db, store, &job->lease);
    }
}

static void recover(struct sql *db, struct store *store, void *orphans)
{
#define AT_RISK                                                                                              \
    "SELECT id, attempt, started, runs_once FROM job "                                                       \
    "WHERE (status = 'running' OR (status = 'accepted' AND runs_once = 1))"
    SQL(db, sql_is_postgres(db) ? AT_RISK " AND lease_until < clock_us() FOR UPDATE SKIP LOCKED" : AT_RISK);
    settle_orphans(db, store, orphans);
}

bool store_recover(struct store *store, const struct verdict *interrupted, int64_t *count,
                   struct fault *fault)
{
    struct orphans orphans = {.verdict = interrupted};
    bool succeeded = store_write(store, recover, &orphans, fault);
    *count = succeeded ? (int64_t)orphans.count : 0;
    free(orphans.items);
    return succeeded;
}

static void blame(struct sql *db, struct store *store, void *argument)
{
    struct orphans *orphans = argument;
    SQL(db,
        "UPDATE job SET crashes = crashes + 1 WHERE id = $1 "
        "RETURNING id, attempt, started, crashes >= 2 OR runs_once = 1",
        INTEGER(orphans->blamed));
    settle_orphans(db, store, orphans);
}

bool store_blame(struct store *store, int64_t job, const struct verdict *crashed, struct fault *fault)
{
    struct orphans orphans = {.verdict = crashed, .blamed = job};
    bool succeeded = store_write(store, blame, &orphans, fault);
    free(orphans.items);
    return succeeded;
}

struct checkpoint {
    struct lease lease;
    const struct bytes *state;
};

static void save_checkpoint(struct sql *db, struct store *store, void *argument)
{
    (void)store;
    const struct checkpoint *checkpoint = argument;
    SQL(db,
        "INSERT INTO job_checkpoint SELECT id, $3 FROM job WHERE " HOLDS_LEASE
        " ON CONFLICT (job) DO UPDATE SET state = excluded.state",
        INTEGER(checkpoint->lease.job), INTEGER(checkpoint->lease.attempt),
        BLOB(checkpoint->state->size ? checkpoint->state->data : "", checkpoint->state->size));
}

bool store_save_checkpoint(struct store *store, struct lease lease, const struct bytes *state,
                           struct fault *fault)
{
    return store_write_bulk(store, save_checkpoint, &(struct checkpoint){lease, state}, fault);
}

bool store_load_checkpoint(struct store *store, int64_t job, struct bytes *state, struct fault *fault)
{
    struct sql *db = store_borrow(store, fault);
    if (!db)
        return false;
    SQL(db, "SELECT state FROM job_checkpoint WHERE job = $1", INTEGER(job));
    if (sql_row(db))
        sql_append(db, 0, state);
    return store_return(store, db, fault);
}

struct taken_advice {
    int64_t job;
    struct bytes *advice;
};

static void take_advice(struct sql *db, struct store *store, void *argument)
{
    (void)store;
    const struct taken_advice *taken = argument;
    bytes_clear(taken->advice);
    SQL(db,
        "DELETE FROM job_advice WHERE job = $1 AND serial = (SELECT min(serial) FROM job_advice WHERE job = "
        "$1) "
        "RETURNING advice",
        INTEGER(taken->job));
    if (sql_row(db))
        sql_append(db, 0, taken->advice);
}

bool store_take_advice(struct store *store, int64_t job, struct bytes *advice, struct fault *fault)
{
    return store_write(store, take_advice, &(struct taken_advice){job, advice}, fault);
}
