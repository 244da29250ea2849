/* The PostgreSQL driver. Values travel in binary. Notifications cross processes by NOTIFY, cut into
 * pieces that fit its limit; the pieces of one transaction arrive together and in order. */
#include <endian.h>
#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "models/base/memory.h"
#include "storage/sql.h"

enum { OID_BYTEA = 17, OID_INT8 = 20, OID_TEXT = 25, NOTIFY_PIECE_BYTES = 7900 };

struct postgres_connection {
    struct sql base;
    PGconn *handle;
    PGresult *result;
    int row;
};

static void fail(struct postgres_connection *connection)
{
    struct sql *db = &connection->base;
    const char *state = PQresultErrorField(connection->result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(connection->result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !message) {
        state = "08000";
        message = PQerrorMessage(connection->handle);
    }
    int length = (int)strcspn(message, "\n");
    db->violated_constraint = strncmp(state, "23", 2) == 0;
    if (strcmp(state, "53100") == 0)
        sql_fail(db, FAULT_STORAGE_FULL,
                 "PostgreSQL's disk is full, so nothing was stored. Make room on it and try again.");
    else if (db->violated_constraint || strncmp(state, "22", 2) == 0 || strncmp(state, "42", 2) == 0)
        sql_fail(db, FAULT_INTERNAL, "PostgreSQL refused a statement: %.*s.", length, message);
    else
        sql_fail(db, FAULT_UNAVAILABLE, "PostgreSQL cannot be used now: %.*s.", length, message);
}

static void discard_rows(struct sql *db)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    PQclear(connection->result);
    connection->result = NULL;
}

static void take_result(struct postgres_connection *connection, PGresult *result)
{
    discard_rows(&connection->base);
    connection->result = result;
    connection->row = -1;
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK)
        connection->base.changed = strtoll(PQcmdTuples(result), NULL, 10);
    else if (status != PGRES_TUPLES_OK)
        fail(connection);
}

static void run(struct sql *db, const char *text, const struct sql_value *values)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    Oid types[SQL_MOST_VALUES];
    const char *pointers[SQL_MOST_VALUES];
    int sizes[SQL_MOST_VALUES], formats[SQL_MOST_VALUES], count = 0;
    uint64_t numbers[SQL_MOST_VALUES];
    for (const struct sql_value *value = values; value->type != SQL_END; value++, count++) {
        bool is_integer = value->type == SQL_INTEGER;
        numbers[count] = htobe64((uint64_t)value->integer);
        types[count] = is_integer ? OID_INT8 : value->type == SQL_TEXT ? OID_TEXT : OID_BYTEA;
        pointers[count] = is_integer ? (const char *)&numbers[count] : value->data;
        sizes[count] = is_integer ? (int)sizeof *numbers : (int)value->size;
        formats[count] = value->type != SQL_TEXT;
    }
    take_result(connection,
                PQexecParams(connection->handle, text, count, types, pointers, sizes, formats, 1));
}

static void script(struct sql *db, const char *text)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    take_result(connection, PQexec(connection->handle, text));
}

static bool row(struct sql *db)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    return ++connection->row < PQntuples(connection->result);
}

static const char *data(struct sql *db, int column, size_t *size)
{
    const struct postgres_connection *connection = (struct postgres_connection *)db;
    *size = (size_t)PQgetlength(connection->result, connection->row, column);
    return PQgetisnull(connection->result, connection->row, column)
               ? NULL
               : PQgetvalue(connection->result, connection->row, column);
}

/* Also reads a boolean, and narrower integers that are not negative. */
static int64_t integer(struct sql *db, int column)
{
    size_t size;
    const unsigned char *bytes = (const unsigned char *)data(db, column, &size);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

static void begin(struct sql *db)
{
    sql_script(db, "BEGIN");
}

static void end(struct sql *db)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    sql_script(db, "COMMIT");
    if (db->failed)
        PQclear(PQexec(connection->handle, "ROLLBACK"));
}

static void start_session(struct postgres_connection *connection)
{
    if (PQstatus(connection->handle) != CONNECTION_OK) {
        fail(connection);
        return;
    }
    /* A process that is paused inside a transaction must not keep its rows locked. */
    sql_script(&connection->base, "SET idle_in_transaction_session_timeout = '10s';"
                                  "SET statement_timeout = '60s'; SET jit = off");
}

static void reconnect(struct sql *db)
{
    struct postgres_connection *connection = (struct postgres_connection *)db;
    struct pollfd socket = {.fd = PQsocket(connection->handle), .events = POLLIN};
    /* The server writes to an idle connection only when it closes it. */
    if (PQstatus(connection->handle) == CONNECTION_OK && poll(&socket, 1, 0) == 0)
        return;
    PQreset(connection->handle);
    start_session(connection);
}

static void close_connection(struct sql *db)
{
    discard_rows(db);
    PQfinish(((struct postgres_connection *)db)->handle);
    bytes_clear(&db->notifications);
    free(db);
}

const struct sql_driver postgres_driver = {.name = "postgresql",
                                           .run = run,
                                           .script = script,
                                           .row = row,
                                           .integer = integer,
                                           .data = data,
                                           .discard_rows = discard_rows,
                                           .begin = begin,
                                           .end = end,
                                           .reconnect = reconnect,
                                           .close = close_connection};

static void ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

struct sql *postgres_connect(const char *url, struct fault *fault)
{
    /* libpq's own complaint would quote the URL, password included. */
    PQconninfoOption *parsed = PQconninfoParse(url, NULL);
    if (!parsed || strncmp(url, "postgres", 8) != 0 || !strstr(url, "://")) {
        PQconninfoFree(parsed);
        fault_fill(fault, FAULT_INVALID_REQUEST, "",
                   "--database must be a URL such as postgresql://USER:PASSWORD@HOST/NAME.");
        return NULL;
    }
    PQconninfoFree(parsed);
    /* What the URL states overrides the keywords before it. */
    const char *keywords[] = {
        "connect_timeout",  "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
        "application_name", "dbname",          "client_encoding",     NULL};
    const char *values[] = {"5", "10", "5", "30000", "sortie", url, "UTF8", NULL};
    struct postgres_connection *connection = NEW(struct postgres_connection, 1);
    connection->base.driver = &postgres_driver;
    connection->handle = PQconnectdbParams(keywords, values, 1);
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    start_session(connection);
    if (sql_finish(&connection->base, fault))
        return &connection->base;
    close_connection(&connection->base);
    return NULL;
}

/* A piece is "ORIGIN OFFSET TEXT", and the last one ends with a line break and a full stop. The offset
 * keeps equal pieces from being merged. */
void postgres_notify(struct sql *db, uint64_t origin)
{
    for (size_t start = 0, stop; start < db->notifications.size; start = stop) {
        stop = start + NOTIFY_PIECE_BYTES < db->notifications.size ? start + NOTIFY_PIECE_BYTES
                                                                   : db->notifications.size;
        while ((db->notifications.data[stop] & 0xc0) == 0x80) /* not inside a character */
            stop--;
        char piece[8000];
        snprintf(piece, sizeof piece, "%" PRIx64 " %zx %.*s%s", origin, start, (int)(stop - start),
                 db->notifications.data + start, stop == db->notifications.size ? "." : "");
        SQL(db, "SELECT pg_notify('sortie', $1)", TEXT(piece));
    }
}

void postgres_listen(struct sql *db, uint64_t origin, int stop_fd,
                     void (*on_notification)(void *listener, char *lines), void *listener)
{
    PGconn *handle = ((struct postgres_connection *)db)->handle;
    sql_script(db, "LISTEN sortie");
    if (db->failed)
        return;
    on_notification(listener, NULL);
    struct bytes lines = {0};
    struct pollfd watched[] = {{.fd = stop_fd, .events = POLLIN}, {.fd = PQsocket(handle), .events = POLLIN}};
    do {
        for (PGnotify *notice; (notice = PQnotifies(handle)); PQfreemem(notice)) {
            char *rest;
            if (strtoull(notice->extra, &rest, 16) == origin)
                continue;
            if (strtoull(rest, &rest, 16) == 0)
                bytes_clear(&lines);
            bytes_add_text(&lines, *rest ? rest + 1 : "");
            if (lines.size >= 2 && strcmp(lines.data + lines.size - 2, "\n.") == 0)
                on_notification(listener, lines.data);
        }
        poll(watched, COUNT(watched), -1);
    } while (!watched[0].revents && PQconsumeInput(handle));
    bytes_clear(&lines);
}
