-- Leases go by the database's clock alone. SQLite is given the same function when it is opened.
CREATE FUNCTION clock_us() RETURNS BIGINT LANGUAGE sql STABLE
    AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000000)::BIGINT';

-- Every process looks for expired leases twice a second, however long the queue is.
CREATE INDEX job_waiting_once ON job (lease_until) WHERE status = 'accepted' AND runs_once = 1;
