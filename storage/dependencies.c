/* The model and the route that a job needs until it ends. Foreign keys do the guarding, so a deletion and a
 * submission in two processes cannot both succeed. The rows of jobs that have ended are removed only when
 * they are in a deletion's way, which costs the end of a job nothing. */
#include <stdio.h>

#include "storage/internal.h"

void dependency_add(struct sql *db, int64_t id, const struct new_job *job)
{
    if (db->failed || (!job->model && !job->route_job))
        return;
    SQL(db, "INSERT INTO job_dependency VALUES ($1, $2, nullif($3, 0))", INTEGER(id), TEXT(job->model),
        INTEGER(job->route_job));
    if (db->violated_constraint)
        sql_fail(db, FAULT_NOT_FOUND, "The job's %s has just been deleted.",
                 !job->route_job ? "model"
                 : job->model    ? "model or route"
                                 : "route");
}

void dependency_release(struct sql *db, const char *column, struct sql_value key, const char *what)
{
    char text[192];
    snprintf(text, sizeof text,
             "DELETE FROM job_dependency WHERE %s = $1 AND "
             "NOT EXISTS (SELECT 1 FROM job WHERE id = job_dependency.job AND " UNFINISHED ")",
             column);
    SQL(db, text, key);
    snprintf(text, sizeof text, "SELECT min(job) FROM job_dependency WHERE %s = $1", column);
    SQL(db, text, key);
    int64_t job = sql_scalar(db);
    char id[JOB_ID_SIZE];
    job_id_format(job, id);
    if (job)
        sql_refuse(db, FAULT_CONFLICT, "The job %s needs %s and has not ended. Wait for it, or cancel it.",
                   id, what);
}
