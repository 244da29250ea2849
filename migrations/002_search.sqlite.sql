-- Every run of one to three characters in a job's name, as storage/search.c spells them.
CREATE VIRTUAL TABLE job_search USING fts5 (grams, content = '', columnsize = 0, detail = none, tokenize = 'ascii');
