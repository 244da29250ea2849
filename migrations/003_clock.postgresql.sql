-- Leases go by the database's clock alone. SQLite is given the same function when it is opened.
CREATE FUNCTION clock_us() RETURNS BIGINT LANGUAGE sql STABLE
    AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000000)::BIGINT';
