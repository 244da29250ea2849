/* The open list of the search: a radix heap over integer estimates that never fall. Adding takes constant
 * time, which suits a search that never takes most nodes. Among equals the newest comes first. */
#pragma once

#include <stdint.h>

#include "models/base/memory.h"

struct node {
    uint64_t estimate, cost;
    uint32_t parent; /* a cell's number */
    uint32_t next;
    int16_t x, y, z;
    int16_t arrival; /* the place, in a neighbourhood, of the move that led here */
};

struct frontier {
    struct node *nodes; /* 0 ends a list */
    uint32_t used, capacity, spare;
    uint64_t least; /* no estimate is lower */
    /* List i holds the estimates whose highest bit that differs from `least` is bit i - 1. */
    uint64_t filled;
    uint32_t lists[64];
};

static inline void frontier_file(struct frontier *frontier, uint32_t index)
{
    uint64_t differing = frontier->nodes[index].estimate ^ frontier->least;
    int list = 63 - __builtin_clzll(differing << 1 | 1);
    frontier->nodes[index].next = frontier->lists[list];
    frontier->lists[list] = index;
    frontier->filled |= 1ULL << list;
}

/* Returns the new node, for the caller to fill. */
static inline struct node *frontier_add(struct frontier *frontier, uint64_t estimate)
{
    uint32_t index = frontier->spare;
    if (index) {
        frontier->spare = frontier->nodes[index].next;
    } else if ((index = ++frontier->used) >= frontier->capacity) {
        frontier->capacity = frontier->capacity ? 2 * frontier->capacity : 1024;
        frontier->nodes = memory_resize(frontier->nodes, frontier->capacity, sizeof(struct node));
    }
    frontier->nodes[index].estimate = estimate;
    frontier_file(frontier, index);
    return &frontier->nodes[index];
}

/* Raises `least` to the lowest estimate. False when nothing is left. */
static inline bool frontier_settle(struct frontier *frontier)
{
    if (frontier->lists[0])
        return true;
    frontier->filled &= ~1ULL;
    if (!frontier->filled)
        return false;
    int list = __builtin_ctzll(frontier->filled);
    struct node *nodes = frontier->nodes;
    uint32_t oldest = 0;
    frontier->least = UINT64_MAX;
    for (uint32_t index = frontier->lists[list], next; index; oldest = index, index = next) {
        if (nodes[index].estimate < frontier->least)
            frontier->least = nodes[index].estimate;
        next = nodes[index].next;
        nodes[index].next = oldest;
    }
    frontier->lists[list] = 0;
    frontier->filled &= frontier->filled - 1;
    for (uint32_t index = oldest, next; index; index = next) {
        next = nodes[index].next;
        frontier_file(frontier, index);
    }
    return true;
}

/* Of a settled frontier. The node is valid until the next is added. */
static inline const struct node *frontier_take(struct frontier *frontier)
{
    uint32_t index = frontier->lists[0];
    struct node *node = &frontier->nodes[index];
    frontier->lists[0] = node->next;
    node->next = frontier->spare;
    frontier->spare = index;
    return node;
}
