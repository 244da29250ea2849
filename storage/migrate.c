/* Runs the files of migrations/ in the order of their numbers. NNN_name.sql is for both databases, and
 * NNN_name.DRIVER.sql for one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "models/base/embedded.h"
#include "storage/sql.h"

static int64_t read_version(struct sql *db)
{
    if (!sql_is_postgres(db)) {
        SQL(db, "PRAGMA user_version");
        return sql_scalar(db);
    }
    /* The lock makes processes that start together take turns. */
    sql_script(db, "SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('sortie'));"
                   "CREATE TABLE IF NOT EXISTS schema_version (version BIGINT NOT NULL)");
    SQL(db, "SELECT max(version) FROM schema_version");
    return sql_scalar(db);
}

static void write_version(struct sql *db, long version)
{
    char text[80];
    snprintf(text, sizeof text,
             sql_is_postgres(db) ? "INSERT INTO schema_version VALUES (%ld)" : "PRAGMA user_version = %ld",
             version);
    sql_script(db, text);
}

static bool applies(const struct sql *db, const char *name)
{
    const char *suffix = strchr(name, '.') + 1;
    return strcmp(suffix, "sql") == 0 || strncmp(suffix, db->driver->name, strlen(db->driver->name)) == 0;
}

static void run_script(struct sql *db, const char *text)
{
    struct bytes translated = {0};
    while (*text) {
        bool is_integer = strncmp(text, " INTEGER", 8) == 0, is_blob = strncmp(text, " BLOB", 5) == 0;
        if (sql_is_postgres(db) && (is_integer || is_blob)) {
            bytes_add_text(&translated, is_integer ? " BIGINT" : " BYTEA");
            text += is_integer ? 8 : 5;
        } else {
            bytes_add(&translated, text++, 1);
        }
    }
    sql_script(db, translated.data);
    bytes_clear(&translated);
}

void sql_migrate(struct sql *db)
{
    db->driver->begin(db);
    long found = (long)read_version(db), newest = 0;
    for (const struct embedded_file *file = embedded_migrations; file->name; file++) {
        newest = strtol(file->name, NULL, 10);
        if (newest > found && applies(db, file->name))
            run_script(db, file->data);
    }
    if (found > newest)
        sql_refuse(db, FAULT_CONFLICT,
                   "The database is from a newer version of Sortie: its tables are at version %ld, and this "
                   "program knows %ld. Upgrade Sortie, or restore an older backup.",
                   found, newest);
    else if (found < newest)
        write_version(db, newest);
    db->driver->end(db);
}
