/* The API over HTTP: libmicrohttpd, driven by a libuv loop. Call from the loop's thread unless noted. */
#pragma once

#include <uv.h>

#include "api/http/api.h"

/* What the log may say of a request. It holds no secret and none of the client's own text. */
struct request_log {
    const char *method, *route, *token_name;
    int64_t job; /* or 0 */
    int status;
    double seconds;
    const struct fault *fault; /* or NULL */
};

struct server_settings {
    int socket; /* listening; the server takes it over */
    bool on_loopback;
    const char *const *allowed_hosts; /* beside loopback's own names */
    size_t allowed_host_count;
    const char *upload_folder;
    size_t most_upload_bytes;
    int most_connections;
    double client_timeout_s;
    int cores;
    void (*log)(const struct request_log *entry);
};

struct server *server_start(uv_loop_t *loop, const struct api *api, const struct server_settings *settings,
                            struct fault *fault);
void server_notify(struct server *server,
                   const struct notification *notification); /* from any thread, until it is freed */
/* Takes no more requests, answers those that it has, and then closes its handles. */
void server_stop(struct server *server);
bool server_has_stopped(const struct server *server);
void server_free(struct server *server); /* after the loop has ended */
