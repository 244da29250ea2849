/* Read-only values that threads share, each built once and dropped, least recently used first, when the
 * total passes a bound. A value that is held is never dropped. Any thread may call. */
#pragma once

#include <stddef.h>

#include "models/base/watch.h"

struct cache;

struct cache_recipe {
    /* Returns the value and sets its size, or NULL and the fault. It may use the cache under other keys. */
    void *(*build)(const void *argument, size_t *bytes, struct fault *fault);
    void (*destroy)(void *value);
};

struct cache *cache_new(size_t bound_bytes);
void cache_free(struct cache *cache);

/* Returns the value under key, to be released later. A caller that finds it being built waits for it. */
const void *cache_hold(struct cache *cache, const char *key, const struct cache_recipe *recipe,
                       const void *argument, struct fault *fault);
/* The same, but a wait for another thread's build ends with the watch. */
const void *cache_hold_watched(struct cache *cache, const char *key, const struct cache_recipe *recipe,
                               const void *argument, const struct watch *watch, struct fault *fault);
void cache_release(struct cache *cache, const void *value); /* NULL is ignored */

/* Drops each value whose key has this prefix, once nobody holds it. */
void cache_forget(struct cache *cache, const char *prefix);
/* Drops values that nobody holds, until those that are left of them fit. */
void cache_shed(struct cache *cache, size_t most_idle_bytes);
size_t cache_bytes(struct cache *cache);
