/* `sortie serve` and `sortie worker`. */
#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/formats/json.h"
#include "api/http/body.h"
#include "api/http/server.h"
#include "models/base/memory.h"
#include "service/commands.h"
#include "service/log.h"

enum { SPARE_DESCRIPTORS = 256 };

struct listen_address {
    struct sockaddr_storage address;
    socklen_t size;
    bool on_loopback;
    char host[NI_MAXHOST + 2]; /* as in a URL */
};

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool resolve(const char *text, struct listen_address *listener, struct fault *fault)
{
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : "";
    if (colon == text || !*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX)
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "--listen must be HOST:PORT, as in 127.0.0.1:8080 or [::1]:8080, not \"%s\".", text);
    char host[NI_MAXHOST];
    int brackets = *text == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    struct addrinfo *found;
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error)
        return fault_set(fault, FAULT_INVALID_REQUEST, "--listen names the host %s: %s.", host,
                         gai_strerror(error));
    memcpy(&listener->address, found->ai_addr, listener->size = found->ai_addrlen);
    listener->on_loopback = is_loopback(found->ai_addr);
    getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    snprintf(listener->host, sizeof listener->host, found->ai_family == AF_INET6 ? "[%s]" : "%s", host);
    freeaddrinfo(found);
    return true;
}

/* A proxy's clients look like local ones, so a proxy needs a token as another address does. */
static bool check_access(const struct service *service, const struct listen_address *listener,
                         struct fault *fault)
{
    const struct texts *proxies = &service->options->allowed_hosts;
    const char *open_to = !listener->on_loopback ? listener->host : proxies->count ? proxies->items[0] : NULL;
    enum access access;
    struct token unused;
    if (!store_check_token(service->api.store, "", &access, &unused, fault))
        return false;
    return !open_to || access != ACCESS_OPEN ||
           fault_set(
               fault, FAULT_FORBIDDEN,
               "Anybody who reaches %s could use this daemon, since its store has no token. Run `sortie "
               "token add NAME` first, with the same --data or --database.",
               open_to);
}

/* Returns the socket, or -1. The listener learns the port that was picked. */
static int open_socket(struct listen_address *listener, const char *text, struct fault *fault)
{
    struct sockaddr *address = (struct sockaddr *)&listener->address;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, address, listener->size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, address, &listener->size) == 0)
        return fd;
    fault_fill(fault, FAULT_UNAVAILABLE, "", "Cannot listen on %s: %s. Choose another address with --listen.",
               text, strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

/* As many as are wanted, if the limit on descriptors can be raised that far. */
static int allow_connections(long wanted)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t needed = (rlim_t)wanted + SPARE_DESCRIPTORS;
    if (limit.rlim_cur < needed) {
        limit.rlim_cur = needed < limit.rlim_max ? needed : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (limit.rlim_cur >= needed)
        return (int)wanted;
    return limit.rlim_cur > 2 * SPARE_DESCRIPTORS ? (int)limit.rlim_cur - SPARE_DESCRIPTORS
                                                  : (int)limit.rlim_cur / 2;
}

/* A job's submission shows in the line for its end, so it needs none of its own. */
static void log_answer(const struct request_log *entry)
{
    bool is_routine =
        entry->status < 400 && (strcmp(entry->method, "GET") == 0 || strcmp(entry->route, "/v1/jobs") == 0);
    enum log_level level = entry->status >= 500 ? LOG_ERROR : is_routine ? LOG_DEBUG : LOG_INFO;
    if (log_wants(level))
        log_event(level, "request", entry->job, entry->fault,
                  json_pack("{ss ss si so so*}", "method", entry->method, "route", entry->route, "status",
                            entry->status, "ms", json_of_rounded(1000 * entry->seconds, 3), "caller",
                            *entry->token_name ? json_of_text(entry->token_name) : NULL));
}

static void on_notification(void *server, const struct notification *notification)
{
    server_notify(server, notification);
}

static void on_stop(void *server)
{
    server_stop(server);
}

static bool is_busy(void *server)
{
    return !server_has_stopped(server);
}

static const char *choose_upload_folder(const struct options *options)
{
    const char *folder = options->database ? getenv("TMPDIR") : options->data;
    if (!folder || !*folder)
        folder = "/tmp";
    body_remove_leftovers(folder);
    return folder;
}

static bool start_server(struct service *service, struct listen_address *listener, struct texts *hosts,
                         struct fault *fault)
{
    const struct options *options = service->options;
    for (size_t i = 0; i < options->allowed_hosts.count; i++)
        PUSH(hosts, options->allowed_hosts.items[i]);
    PUSH(hosts, listener->host);
    struct server_settings settings = {.socket = open_socket(listener, options->listen, fault),
                                       .on_loopback = listener->on_loopback,
                                       .allowed_hosts = (const char *const *)hosts->items,
                                       .allowed_host_count = hosts->count,
                                       .upload_folder = choose_upload_folder(options),
                                       .most_upload_bytes = (size_t)options->max_upload_mb << 20,
                                       .most_connections = allow_connections(options->connections),
                                       .client_timeout_s = (double)options->client_timeout_s,
                                       .cores = (int)uv_available_parallelism(),
                                       .log = log_answer};
    if (settings.socket < 0 ||
        !(service->command = server_start(&service->loop, &service->api, &settings, fault)))
        return false;
    service->on_notification = on_notification;
    service->on_stop = on_stop;
    service->is_busy = is_busy;
    return true;
}

/* A full disk must not keep the daemon from starting. */
static bool add_demo(const struct api *api, struct fault *fault)
{
    if (demo_add(api, fault))
        return true;
    if (fault->code == FAULT_STORAGE_FULL)
        log_event(LOG_ERROR, "demo_not_added", 0, fault, NULL);
    return fault->code == FAULT_STORAGE_FULL;
}

static void run_until_stopped(struct service *service)
{
    const struct options *options = service->options;
    fflush(stdout);
    log_event(LOG_INFO, "started", 0, NULL,
              json_pack("{ss so si}", "version", SORTIE_VERSION, "store",
                        json_of_text(options->database ? "postgresql" : options->data), "workers",
                        (int)options->workers));
    service_run(service);
    log_event(LOG_INFO, "stopped", 0, NULL, NULL);
}

int serve_command(const struct options *options)
{
    struct fault fault;
    struct listen_address listener;
    if (!resolve(options->listen, &listener, &fault))
        return report_fault(&fault);
    struct service service;
    struct texts hosts = {0};
    bool started = service_open(&service, options, true, &fault) &&
                   check_access(&service, &listener, &fault) &&
                   start_server(&service, &listener, &hosts, &fault) && service_start(&service, &fault) &&
                   (!options->demo || add_demo(&service.api, &fault));
    if (started) {
        /* The port is in the same place in both families. */
        printf("listening on http://%s:%d\n", listener.host,
               ntohs(((struct sockaddr_in *)&listener.address)->sin_port));
        run_until_stopped(&service);
    }
    service_close(&service);
    server_free(service.command);
    free(hosts.items);
    return started ? EXIT_SUCCESS : report_fault(&fault);
}

int worker_command(const struct options *options)
{
    struct fault fault;
    if (!options->database) {
        fault_fill(
            &fault, FAULT_INVALID_REQUEST, "",
            "A worker needs --database URL. SQLite serves one process, whose own workers run its jobs.");
        return report_fault(&fault);
    }
    struct service service;
    bool started = service_open(&service, options, true, &fault) && service_start(&service, &fault);
    if (started) {
        printf("working with %ld threads\n", options->workers);
        run_until_stopped(&service);
    }
    service_close(&service);
    return started ? EXIT_SUCCESS : report_fault(&fault);
}
