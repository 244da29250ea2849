-- Fills job_dependency for the jobs that are already waiting or running.
WITH named AS MATERIALIZED (
    SELECT id AS job,
           coalesce(request::json ->> 'model', request::json #>> '{options,model}') AS model,
           substr(request::json ->> 'route', 1, 16) AS route_job
    FROM job JOIN job_request ON job_request.job = id
    WHERE status IN ('accepted', 'running')
)
INSERT INTO job_dependency
SELECT named.job, model.id, planned.id
FROM named LEFT JOIN model ON model.id = named.model
    LEFT JOIN job AS planned ON lpad(to_hex(planned.id), 16, '0') = named.route_job
WHERE model.id IS NOT NULL OR planned.id IS NOT NULL;
