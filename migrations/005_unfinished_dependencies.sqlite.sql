-- Fills job_dependency for the jobs that are already waiting or running.
WITH named AS MATERIALIZED (
    SELECT id AS job,
           coalesce(json_extract(request, '$.model'), json_extract(request, '$.options.model')) AS model,
           substr(json_extract(request, '$.route'), 1, 16) AS route_job
    FROM job JOIN job_request ON job_request.job = id
    WHERE status IN ('accepted', 'running')
), planned AS MATERIALIZED (
    SELECT id, printf('%016x', id) AS hex FROM job WHERE printf('%016x', id) IN (SELECT route_job FROM named)
)
INSERT INTO job_dependency
SELECT named.job, model.id, planned.id
FROM named LEFT JOIN model ON model.id = named.model LEFT JOIN planned ON planned.hex = named.route_job
WHERE model.id IS NOT NULL OR planned.id IS NOT NULL;
