-- The model or the route that a job needs until it ends. The references keep either from being deleted.
CREATE TABLE job_dependency (
    job INTEGER PRIMARY KEY REFERENCES job ON DELETE CASCADE,
    model TEXT REFERENCES model,
    route_job INTEGER REFERENCES job -- the job that planned the route
);
CREATE INDEX job_dependency_by_model ON job_dependency (model);
CREATE INDEX job_dependency_by_route_job ON job_dependency (route_job);
