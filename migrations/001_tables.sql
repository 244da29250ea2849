-- Written in SQLite's types. On PostgreSQL the integers are 64 bits wide and the blobs are bytea.
-- Times are microseconds since 1970, and 0 where there is none.

CREATE TABLE map (
    id TEXT PRIMARY KEY,
    serial INTEGER NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    created INTEGER NOT NULL,
    description TEXT NOT NULL
);
CREATE INDEX map_by_serial ON map (serial);

CREATE TABLE map_chunk (
    owner TEXT NOT NULL REFERENCES map ON DELETE CASCADE,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (owner, number)
);

CREATE TABLE model (
    id TEXT PRIMARY KEY,
    serial INTEGER NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    created INTEGER NOT NULL,
    description TEXT NOT NULL
);
CREATE INDEX model_by_serial ON model (serial);

CREATE TABLE model_chunk (
    owner TEXT NOT NULL REFERENCES model ON DELETE CASCADE,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (owner, number)
);

-- Ids rise with time, so the key is also the order of the queue and of lists.
CREATE TABLE job (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'accepted',
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    map TEXT REFERENCES map,
    progress INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    started INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0,
    summary TEXT, -- what lists show of the result or the error
    lane TEXT NOT NULL, -- which threads may run it
    runs_once INTEGER NOT NULL,
    memory_bytes INTEGER NOT NULL,
    attempt INTEGER NOT NULL DEFAULT 0, -- fences off a worker that lost its lease
    lease_until INTEGER NOT NULL,
    crashes INTEGER NOT NULL DEFAULT 0,
    retry_key TEXT,
    body_hash TEXT
);
CREATE INDEX job_queue ON job (lane, id) WHERE status = 'accepted';
CREATE INDEX job_by_status ON job (status, kind, id);
CREATE INDEX job_by_map ON job (map, status, kind, id);
CREATE UNIQUE INDEX job_by_retry_key ON job (retry_key) WHERE retry_key IS NOT NULL;

-- The long texts have tables of their own, so that a change of status never rewrites them.
CREATE TABLE job_request (
    job INTEGER PRIMARY KEY REFERENCES job ON DELETE CASCADE,
    request TEXT NOT NULL
);

CREATE TABLE job_outcome (
    job INTEGER PRIMARY KEY REFERENCES job ON DELETE CASCADE,
    route_ends TEXT NOT NULL, -- byte offsets in outcome: where the first route begins, then where each ends
    outcome BLOB NOT NULL -- the result or the error, as JSON
);

-- The maps that a job uses beside job.map.
CREATE TABLE job_other_map (
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    map TEXT NOT NULL REFERENCES map,
    PRIMARY KEY (job, map)
);
CREATE INDEX job_other_map_by_map ON job_other_map (map);

CREATE TABLE job_checkpoint (
    job INTEGER PRIMARY KEY REFERENCES job ON DELETE CASCADE,
    state BLOB NOT NULL
);

CREATE TABLE job_advice (
    job INTEGER NOT NULL REFERENCES job ON DELETE CASCADE,
    serial INTEGER NOT NULL,
    advice TEXT NOT NULL,
    PRIMARY KEY (job, serial)
);

-- A revoked token stays, since a store that once had a token always asks for one.
CREATE TABLE token (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    created INTEGER NOT NULL,
    revoked INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX token_by_name ON token (name) WHERE revoked = 0;
