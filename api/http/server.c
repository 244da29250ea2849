/* Drives libmicrohttpd from the loop, keeps its connections in bounds, and carries mail from other threads.
 */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "api/http/exchange.h"
#include "models/base/memory.h"

enum {
    TICK_MS = 100,
    SPARE_CONNECTIONS = 64, /* past the limit, only to be told so */
    SPARE_DEADLINE_S = 2,
    LINGER_S = 10,
    STOP_GRACE_S = 3,
};

#define TWO_IMPORTS_BYTES ((size_t)4 << 30) /* even a small file may expand to the largest map */

static void pump(struct server *server);
static void drop_lingerers_before(struct server *server, double time_s);

static void on_poll(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    pump(poll->data);
}

static void on_soon(uv_idle_t *idle)
{
    pump(idle->data);
}

static void close_server(struct server *server)
{
    pthread_mutex_lock(&server->mail_lock);
    server->is_closed = true;
    pthread_mutex_unlock(&server->mail_lock);
    uv_close((uv_handle_t *)&server->poll, NULL);
    uv_close((uv_handle_t *)&server->ticker, NULL);
    uv_close((uv_handle_t *)&server->soon, NULL);
    uv_close((uv_handle_t *)&server->wake, NULL);
    MHD_stop_daemon(server->daemon);
}

static void pump(struct server *server)
{
    MHD_run(server->daemon);
    /* No connection may still be suspended when the daemon stops. */
    bool is_settled = !server->in_pool_count && LIST_EMPTY(&server->followers);
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    if (server->stop_by_s && is_settled && (!server->exchange_count || clock_seconds() > server->stop_by_s))
        close_server(server);
    else if (MHD_get_timeout(server->daemon, &timeout_ms) == MHD_YES && timeout_ms == 0)
        uv_idle_start(&server->soon, on_soon); /* it has work that its descriptor will not signal */
    else
        uv_idle_stop(&server->soon);
}

static void on_tick(uv_timer_t *timer)
{
    struct server *server = timer->data;
    double now_s = clock_seconds();
    server->ticks++;
    struct client *client;
    LIST_FOREACH(client, &server->clients, link)
    {
        if (client->deadline_s && now_s > client->deadline_s) {
            shutdown(client->socket, SHUT_RDWR);
            client->deadline_s = 0;
        }
    }
    drop_lingerers_before(server, now_s);
    follow_tick(server, now_s);
    pump(server);
}

static void on_connection(void *argument, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode what)
{
    struct server *server = argument;
    struct client *client = *state;
    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = client = NEW(struct client, 1);
        client->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        client->is_past_limit = server->traffic.connections >= server->settings.most_connections;
        client->deadline_s =
            clock_seconds() + (client->is_past_limit ? SPARE_DEADLINE_S : server->settings.client_timeout_s);
        server->traffic.connections += !client->is_past_limit;
        LIST_INSERT_HEAD(&server->clients, client, link);
    } else if (client) {
        server->traffic.connections -= !client->is_past_limit;
        LIST_REMOVE(client, link);
        free(client);
    }
}

/* Mail ------------------------------------------------------------------------------------------------- */

void server_return(struct exchange *exchange)
{
    struct server *server = exchange->server;
    pthread_mutex_lock(&server->mail_lock);
    PUSH(&server->mail.exchanges, exchange);
    uv_async_send(&server->wake);
    pthread_mutex_unlock(&server->mail_lock);
}

void server_hear(struct server *server, const struct news *news)
{
    enum news_kind kind = news->kind;
    if (!server->traffic.followers ||
        (kind != NEWS_ENDED && kind != NEWS_CHANGED && kind != NEWS_EVENT && kind != NEWS_MISSED))
        return;
    pthread_mutex_lock(&server->mail_lock);
    if (!server->is_closed) {
        PUSH(&server->mail.news,
             (struct held_news){kind, news->job, kind == NEWS_EVENT ? text_copy(news->text) : NULL});
        uv_async_send(&server->wake);
    }
    pthread_mutex_unlock(&server->mail_lock);
}

static void mail_clear(struct mail *mail)
{
    for (size_t i = 0; i < mail->news.count; i++)
        free(mail->news.items[i].text);
    free(mail->news.items);
    free(mail->exchanges.items);
}

static void on_mail(uv_async_t *wake)
{
    struct server *server = wake->data;
    pthread_mutex_lock(&server->mail_lock);
    struct mail mail = server->mail;
    server->mail = (struct mail){0};
    pthread_mutex_unlock(&server->mail_lock);
    for (size_t i = 0; i < mail.news.count; i++)
        follow_hear(server, &mail.news.items[i]);
    for (size_t i = 0; i < mail.exchanges.count; i++)
        exchange_returned(mail.exchanges.items[i]);
    mail_clear(&mail);
    pump(server);
}

/* Lingering -------------------------------------------------------------------------------------------- */

struct lingerer {
    uv_poll_t poll;
    struct server *server;
    LIST_ENTRY(lingerer) link;
    int socket;
    double deadline_s;
};

static void free_lingerer(uv_handle_t *handle)
{
    struct lingerer *lingerer = (struct lingerer *)handle;
    close(lingerer->socket);
    free(lingerer);
}

static void drop_lingerer(struct lingerer *lingerer)
{
    lingerer->server->lingerer_count--;
    LIST_REMOVE(lingerer, link);
    uv_close((uv_handle_t *)&lingerer->poll, free_lingerer);
}

static void drop_lingerers_before(struct server *server, double time_s)
{
    for (struct lingerer *lingerer = LIST_FIRST(&server->lingerers), *next; lingerer; lingerer = next) {
        next = LIST_NEXT(lingerer, link);
        if (lingerer->deadline_s < time_s)
            drop_lingerer(lingerer);
    }
}

static void on_leftover(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct lingerer *lingerer = (struct lingerer *)poll;
    char dropped[1 << 16];
    if (status < 0 || read(lingerer->socket, dropped, sizeof dropped) <= 0)
        drop_lingerer(lingerer);
}

void server_linger(struct server *server, int socket)
{
    int copy = server->lingerer_count < SPARE_CONNECTIONS ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    struct lingerer *lingerer = NEW(struct lingerer, 1);
    *lingerer = (struct lingerer){.server = server, .socket = copy, .deadline_s = clock_seconds() + LINGER_S};
    uv_poll_init_socket(server->poll.loop, &lingerer->poll, copy);
    uv_poll_start(&lingerer->poll, UV_READABLE, on_leftover);
    LIST_INSERT_HEAD(&server->lingerers, lingerer, link);
    server->lingerer_count++;
}

/* Start and end ---------------------------------------------------------------------------------------- */

struct server *server_start(uv_loop_t *loop, const struct api *api, const struct server_settings *settings,
                            struct fault *fault)
{
    struct server *server = NEW(struct server, 1);
    server->api = api;
    server->settings = *settings;
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, exchange_step, server,
        MHD_OPTION_LISTEN_SOCKET, settings->socket, MHD_OPTION_NOTIFY_COMPLETED, exchange_close, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)(settings->most_connections + SPARE_CONNECTIONS), MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)settings->client_timeout_s, MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_END);
    if (!server->daemon) {
        free(server);
        fault_fill(fault, FAULT_INTERNAL, "", "The HTTP server did not start.");
        return NULL;
    }
    pthread_mutex_init(&server->mail_lock, NULL);
    int imports = api->memory_budget >= TWO_IMPORTS_BYTES ? 2 : 1;
    const int threads[WORKLOAD_COUNT] = {
        [WORK_READ] = 4, [WORK_WRITE] = 32, [WORK_VIEW] = settings->cores + 1, [WORK_UPLOAD] = imports};
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        server->pools[i] = pool_new(threads[i]);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &server->ticker);
    uv_idle_init(loop, &server->soon);
    uv_async_init(loop, &server->wake, on_mail);
    server->poll.data = server->ticker.data = server->soon.data = server->wake.data = server;
    uv_poll_start(&server->poll, UV_READABLE, on_poll);
    uv_timer_start(&server->ticker, on_tick, 0, TICK_MS);
    return server;
}

void server_stop(struct server *server)
{
    server->stop_by_s = clock_seconds() + STOP_GRACE_S;
    MHD_socket listening = MHD_quiesce_daemon(server->daemon);
    if (listening != MHD_INVALID_SOCKET)
        close(listening);
    drop_lingerers_before(server, INFINITY);
    uv_timer_start(&server->ticker, on_tick, 0, TICK_MS / 10);
}

bool server_has_stopped(const struct server *server)
{
    return server->is_closed;
}

void server_free(struct server *server)
{
    if (!server)
        return;
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        pool_free(server->pools[i]);
    mail_clear(&server->mail);
    free(server);
}
