#include "models/base/cache.h"

#include <pthread.h>
#include <string.h>
#include <sys/queue.h>

#include "models/base/memory.h"

enum { MOST_ENTRIES = 512 }; /* look-ups walk the list */

struct entry {
    TAILQ_ENTRY(entry) link;
    char *key;
    void *value; /* NULL while it is being built */
    void (*destroy)(void *value);
    size_t bytes, holders;
    bool forgotten;
};
TAILQ_HEAD(entries, entry);

struct cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    struct entries entries; /* most recently used first */
    size_t bytes, bound_bytes, count, forgotten;
};

struct cache *cache_new(size_t bound_bytes)
{
    struct cache *cache = NEW(struct cache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->built, NULL);
    TAILQ_INIT(&cache->entries);
    cache->bound_bytes = bound_bytes;
    return cache;
}

static void forget(struct cache *cache, struct entry *entry)
{
    cache->forgotten += !entry->forgotten;
    entry->forgotten = true;
}

static struct entry *next_to_drop(struct cache *cache)
{
    bool full = cache->bytes > cache->bound_bytes || cache->count > MOST_ENTRIES;
    if (!full && !cache->forgotten)
        return NULL;
    struct entry *entry;
    TAILQ_FOREACH_REVERSE(entry, &cache->entries, entries, link)
    {
        if (!entry->holders && (full || entry->forgotten))
            break;
    }
    return entry;
}

/* Values are destroyed outside the lock: a map that goes takes what was prepared from it along. */
static void trim_and_unlock(struct cache *cache)
{
    for (struct entry *entry; (entry = next_to_drop(cache));) {
        TAILQ_REMOVE(&cache->entries, entry, link);
        cache->bytes -= entry->bytes;
        cache->forgotten -= entry->forgotten;
        cache->count--;
        pthread_mutex_unlock(&cache->lock);
        if (entry->value)
            entry->destroy(entry->value);
        free(entry->key);
        free(entry);
        pthread_mutex_lock(&cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

static struct entry *find_key(struct cache *cache, const char *key)
{
    struct entry *entry;
    TAILQ_FOREACH(entry, &cache->entries, link)
    {
        if (!entry->forgotten && strcmp(entry->key, key) == 0)
            break;
    }
    return entry;
}

const void *cache_hold(struct cache *cache, const char *key, const struct cache_recipe *recipe,
                       const void *argument, struct fault *fault)
{
    return cache_hold_watched(cache, key, recipe, argument, &(struct watch){0}, fault);
}

const void *cache_hold_watched(struct cache *cache, const char *key, const struct cache_recipe *recipe,
                               const void *argument, const struct watch *watch, struct fault *fault)
{
    pthread_mutex_lock(&cache->lock);
    struct entry *entry;
    while ((entry = find_key(cache, key)) && !entry->value) {
        if (!watch_check(watch, fault)) {
            pthread_mutex_unlock(&cache->lock);
            return NULL;
        }
        watch_doze(&cache->built, &cache->lock);
    }
    if (entry) {
        entry->holders++;
        TAILQ_REMOVE(&cache->entries, entry, link);
        TAILQ_INSERT_HEAD(&cache->entries, entry, link);
        pthread_mutex_unlock(&cache->lock);
        return entry->value;
    }
    entry = NEW(struct entry, 1);
    *entry = (struct entry){.key = text_copy(key), .destroy = recipe->destroy, .holders = 1};
    TAILQ_INSERT_HEAD(&cache->entries, entry, link);
    cache->count++;
    pthread_mutex_unlock(&cache->lock);

    size_t bytes = 0;
    void *value = recipe->build(argument, &bytes, fault);

    pthread_mutex_lock(&cache->lock);
    if (value) {
        entry->value = value;
        entry->bytes = bytes;
        cache->bytes += bytes;
    } else {
        entry->holders = 0;
        forget(cache, entry);
    }
    pthread_cond_broadcast(&cache->built);
    trim_and_unlock(cache);
    return value;
}

void cache_release(struct cache *cache, const void *value)
{
    if (!value)
        return;
    pthread_mutex_lock(&cache->lock);
    struct entry *entry = TAILQ_FIRST(&cache->entries);
    while (entry->value != value)
        entry = TAILQ_NEXT(entry, link);
    entry->holders--;
    trim_and_unlock(cache);
}

void cache_forget(struct cache *cache, const char *prefix)
{
    pthread_mutex_lock(&cache->lock);
    struct entry *entry;
    TAILQ_FOREACH(entry, &cache->entries, link)
    {
        if (strncmp(entry->key, prefix, strlen(prefix)) == 0)
            forget(cache, entry);
    }
    trim_and_unlock(cache);
}

void cache_shed(struct cache *cache, size_t most_idle_bytes)
{
    pthread_mutex_lock(&cache->lock);
    size_t kept_bytes = 0;
    struct entry *entry;
    TAILQ_FOREACH(entry, &cache->entries, link)
    {
        if (entry->holders)
            continue;
        if (kept_bytes + entry->bytes > most_idle_bytes)
            forget(cache, entry);
        else
            kept_bytes += entry->bytes;
    }
    trim_and_unlock(cache);
}

size_t cache_bytes(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}

void cache_free(struct cache *cache)
{
    if (!cache)
        return;
    cache_forget(cache, "");
    pthread_cond_destroy(&cache->built);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
