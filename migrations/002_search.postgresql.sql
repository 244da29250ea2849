-- Every run of one to three characters in a job's name, as storage/search.c spells them.
CREATE TABLE job_search (
    rowid BIGINT PRIMARY KEY,
    grams TEXT[] NOT NULL
);
CREATE INDEX job_search_by_gram ON job_search USING gin (grams) WITH (gin_pending_list_limit = 256);
