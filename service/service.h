/* What `serve`, `worker` and `run` share: the store, the cache, the links, the workers and a loop. */
#pragma once

#include <uv.h>

#include "api/http/api.h"
#include "service/options.h"

struct service {
    struct api api;
    const struct options *options;
    uv_loop_t loop;
    uv_signal_t signals[2];
    uv_work_t joining;
    sem_t build_slots;
    struct budget *load_slots; /* counts maps, not bytes */
    struct runner *runner;
    struct {
        const struct world **items;
        size_t count, capacity;
    } pinned_maps;
    atomic_bool is_stopping;
    bool has_joined;
    int stop_signal; /* or 0 */

    /* The command's own; set them before service_start(). */
    void *command;
    notification_callback *on_notification;
    void (*on_stop)(void *command); /* begins to close the command's handles */
    bool (*is_busy)(void *command); /* closing them */
};

/* Close it either way. Without keeps_state the store is in memory. */
bool service_open(struct service *service, const struct options *options, bool keeps_state,
                  struct fault *fault);
bool service_start(struct service *service, struct fault *fault); /* the workers */
void service_run(struct service *service);                        /* the loop, until all has stopped */
void service_stop(struct service *service); /* on the loop's thread; SIGTERM and SIGINT call it too */
void service_close(struct service *service);

struct store *open_store(const struct options *options, bool exclusive, bool must_exist, struct fault *fault);

/* resources.c: fills in the API's context, and its functions for the cache. */
void resources_provide(struct service *service);
void resources_notify(const struct api *api,
                      const struct notification *notification); /* drops what was deleted */
