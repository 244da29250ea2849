/* A binary heap of numbers, the least key first. Start from {0}, and free items. */
#pragma once

#include <stdint.h>

#include "models/base/memory.h"

struct heap_entry {
    float key;
    uint32_t value;
};

struct heap {
    struct heap_entry *items;
    size_t count, capacity;
};

static inline void heap_rise(struct heap *heap, size_t at, struct heap_entry entry)
{
    for (; at > 0 && entry.key < heap->items[(at - 1) / 2].key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

static inline void heap_push(struct heap *heap, float key, uint32_t value)
{
    struct heap_entry entry = {key, value};
    PUSH(heap, entry);
    heap_rise(heap, heap->count - 1, entry);
}

static inline struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry *items = heap->items, least = items[0], last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        child += items[child + 1].key < items[child].key;
        items[at] = items[child];
    }
    heap_rise(heap, at, last);
    return least;
}
