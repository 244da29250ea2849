/* Notifications are gathered as lines of "KIND JOB TEXT" during a transaction and delivered after its commit:
 * directly within the process, and through PostgreSQL to the others. They only say when to read the tables
 * again, so a lost one delays work and loses none. */
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "models/base/memory.h"
#include "storage/internal.h"

enum { RECONNECT_MS = 250, MOST_WAITING_WRITES = 256 };

static void add_line(struct bytes *lines, enum notification_kind kind, int64_t job, const char *text)
{
    bytes_printf(lines, "%d %" PRIx64 " %s\n", (int)kind, (uint64_t)job, text);
}

void notification_add(struct sql *db, enum notification_kind kind, int64_t job, const char *text)
{
    add_line(&db->notifications, kind, job, text);
}

void notifications_deliver(struct store *store, char *lines)
{
    for (char *end; store->on_notification && (end = strchr(lines, '\n')); lines = end + 1) {
        *end = '\0';
        struct notification notification = {.kind = (enum notification_kind)strtol(lines, &lines, 10)};
        notification.job = (int64_t)strtoull(lines, &lines, 16);
        notification.text = *lines ? lines + 1 : "";
        store->on_notification(store->listener, &notification);
    }
}

static void on_remote_notifications(void *argument, char *lines)
{
    struct store *store = argument;
    if (lines)
        notifications_deliver(store, lines);
    else
        store->on_notification(store->listener,
                               &(struct notification){.kind = NOTIFY_RECONNECTED, .text = ""});
}

static void *listen_until_stopped(void *argument)
{
    struct store *store = argument;
    struct pollfd stop = {.fd = store->stop_fd, .events = POLLIN};
    do {
        struct fault unused; /* whoever uses the store reports that it is away */
        struct sql *db = postgres_connect(store->settings.url, &unused);
        if (db) {
            postgres_listen(db, store->origin, store->stop_fd, on_remote_notifications, store);
            db->driver->close(db);
        }
    } while (poll(&stop, 1, RECONNECT_MS) <= 0);
    return NULL;
}

void store_listen(struct store *store, notification_callback *callback, void *listener)
{
    store->on_notification = callback;
    store->listener = listener;
    if (!store_is_shared(store))
        return;
    store->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (store->stop_fd < 0 || pthread_create(&store->listening, NULL, listen_until_stopped, store))
        abort();
}

void notifications_stop(struct store *store)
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
    bytes_add_text(&db->notifications, line);
}

static void free_line(void *line, const struct fault *fault)
{
    (void)fault;
    free(line);
}

void store_notify(struct store *store, const struct notification *notification)
{
    if (!store_is_shared(store)) {
        if (store->on_notification)
            store->on_notification(store->listener, notification);
        return;
    }
    pthread_mutex_lock(&store->write_lock);
    bool has_room = store->write_count < MOST_WAITING_WRITES;
    pthread_mutex_unlock(&store->write_lock);
    if (has_room) {
        struct bytes line = {0};
        add_line(&line, notification->kind, notification->job, notification->text);
        store_write_later(store, send_line, line.data, free_line);
    }
}
