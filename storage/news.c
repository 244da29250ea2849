/* News is gathered as lines of "KIND JOB TEXT" during a transaction and passed on after its commit: directly
 * within the process, and through PostgreSQL to the others. It only ever wakes somebody up; the tables hold
 * the truth. */
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "models/base/memory.h"
#include "storage/internal.h"

enum { RECONNECT_MS = 250, MOST_WAITING_ANNOUNCEMENTS = 256 };

static void add_line(struct bytes *lines, enum news_kind kind, int64_t job, const char *text)
{
    bytes_printf(lines, "%d %" PRIx64 " %s\n", (int)kind, (uint64_t)job, text);
}

void news_add(struct sql *db, enum news_kind kind, int64_t job, const char *text)
{
    add_line(&db->news, kind, job, text);
}

void news_deliver(struct store *store, char *lines)
{
    for (char *end; store->hear && (end = strchr(lines, '\n')); lines = end + 1) {
        *end = '\0';
        struct news news = {.kind = (enum news_kind)strtol(lines, &lines, 10)};
        news.job = (int64_t)strtoull(lines, &lines, 16);
        news.text = *lines ? lines + 1 : "";
        store->hear(store->listener, &news);
    }
}

static void hear_others(void *argument, char *lines)
{
    struct store *store = argument;
    if (lines)
        news_deliver(store, lines);
    else
        store->hear(store->listener, &(struct news){.kind = NEWS_MISSED, .text = ""});
}

static void *listen_until_stopped(void *argument)
{
    struct store *store = argument;
    struct pollfd stop = {.fd = store->stop_fd, .events = POLLIN};
    do {
        struct fault unused; /* whoever uses the store reports that it is away */
        struct sql *db = postgres_connect(store->settings.url, &unused);
        if (db) {
            postgres_listen(db, store->origin, store->stop_fd, hear_others, store);
            db->driver->close(db);
        }
    } while (poll(&stop, 1, RECONNECT_MS) <= 0);
    return NULL;
}

void store_listen(struct store *store, void (*hear)(void *listener, const struct news *news), void *listener)
{
    store->hear = hear;
    store->listener = listener;
    if (!store_is_shared(store))
        return;
    store->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (store->stop_fd < 0 || pthread_create(&store->listening, NULL, listen_until_stopped, store))
        abort();
}

void news_stop(struct store *store)
{
    if (store->stop_fd < 0)
        return;
    eventfd_write(store->stop_fd, 1);
    pthread_join(store->listening, NULL);
    close(store->stop_fd);
}

static void send_line(struct sql *db, struct store *store, void *line)
{
    (void)store;
    bytes_add_text(&db->news, line);
}

static void free_line(void *line, const struct fault *fault)
{
    (void)fault;
    free(line);
}

void store_announce(struct store *store, const struct news *news)
{
    if (!store_is_shared(store)) {
        if (store->hear)
            store->hear(store->listener, news);
        return;
    }
    pthread_mutex_lock(&store->write_lock);
    bool has_room = store->write_count < MOST_WAITING_ANNOUNCEMENTS;
    pthread_mutex_unlock(&store->write_lock);
    if (has_room) {
        struct bytes line = {0};
        add_line(&line, news->kind, news->job, news->text);
        store_write_later(store, send_line, line.data, free_line);
    }
}
