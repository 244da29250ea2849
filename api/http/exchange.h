/* What the files of the HTTP server share.
 *
 * An exchange is one request on its way through. The loop reads it, suspends its connection and hands its
 * call to a pool; the pool hands it back, and the loop answers. While a pool has it, the loop touches nothing
 * of the call but the job's id. */
#pragma once

#include <microhttpd.h>
#include <pthread.h>

#include "api/http/metrics.h"
#include "api/http/pool.h"
#include "api/http/server.h"

/* A connection. One that has not sent what it owes by its deadline is dropped. */
struct client {
    LIST_ENTRY(client) link;
    int socket;
    double deadline_s; /* 0 while the next move is ours */
    bool is_past_limit;
};

/* The latest event of one name that a stream has not yet sent. */
struct pending_event {
    char name[32];
    int64_t serial;
    struct bytes text;
};

struct stream {
    bool is_open, has_ended, is_starved;
    char status[16];
    int progress;
    struct {
        struct pending_event *items;
        size_t count, capacity;
    } events;
    struct bytes sending;
    size_t sent;
    double renew_s;
};

enum phase { PHASE_AUTHORIZING, PHASE_READING, PHASE_HANDLING, PHASE_FOLLOWING, PHASE_ANSWERING };

struct exchange {
    struct task task; /* first */
    struct server *server;
    struct MHD_Connection *connection; /* NULL once it has closed */
    struct client *client;
    enum phase phase;
    bool is_in_pool;
    bool may_be_large, is_large,
        is_unread; /* its body; the second while that is among the server's large ones */
    size_t most_bytes, received_bytes;
    double began_s;
    struct bytes allowed_methods;
    struct call call;

    LIST_ENTRY(exchange) follower_link;
    bool is_follower, is_stale;
    double wait_until_s;
    struct stream stream;
};

struct held_news {
    enum news_kind kind;
    int64_t job;
    char *text;
};

struct mail {
    struct {
        struct exchange **items;
        size_t count, capacity;
    } exchanges;
    struct {
        struct held_news *items;
        size_t count, capacity;
    } news;
};

struct server {
    const struct api *api;
    struct server_settings settings;
    struct MHD_Daemon *daemon;
    uv_poll_t poll;
    uv_timer_t ticker;
    uv_idle_t soon;
    uv_async_t wake;
    struct pool *pools[WORKLOAD_COUNT];
    LIST_HEAD(, client) clients;
    LIST_HEAD(, exchange) followers;
    LIST_HEAD(, lingerer) lingerers;
    int exchange_count, in_pool_count, large_count, lingerer_count;
    unsigned ticks;
    double stop_by_s; /* 0 until it is stopping */
    struct traffic traffic;

    /* From other threads to the loop. */
    pthread_mutex_t mail_lock;
    struct mail mail;
    bool is_closed;
};

/* server.c */
void server_return(struct exchange *exchange); /* from a pool */
/* Goes on reading, briefly, from a client that was answered before it had finished sending. Closing at once
 * would reset the connection, and the client would lose the answer. */
void server_linger(struct server *server, int socket);

/* exchange.c */
enum MHD_Result exchange_step(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data, size_t *size,
                              void **state);
void exchange_close(void *argument, struct MHD_Connection *connection, void **state,
                    enum MHD_RequestTerminationCode reason);
void exchange_send_to_pool(struct exchange *exchange);
void exchange_returned(struct exchange *exchange);
void exchange_answer(struct exchange *exchange); /* of a suspended connection */

/* admit.c: reads the request's head into the exchange, or refuses it. */
bool exchange_admit(struct exchange *exchange, const char *method, const char *path, struct fault *fault);
bool exchange_check_size(struct exchange *exchange, size_t size, struct fault *fault);

/* reply.c */
enum MHD_Result exchange_reply(struct exchange *exchange);

/* follow.c */
void follow_begin(struct exchange *exchange);
void follow_continue(struct exchange *exchange); /* after the job has been read */
void follow_end(struct exchange *exchange);
void follow_hear(struct server *server, const struct held_news *news);
void follow_tick(struct server *server, double now_s);
ssize_t stream_read(void *argument, uint64_t position, char *buffer, size_t room); /* of an exchange */
