/* Memory that is promised to work before it starts. Any thread may call.
 *
 * Claims wait in the order of their arrival. One may pass those before it only with room that they will not
 * need, so each waits for older claims alone and none starves. A claim that is alone is granted whatever its
 * size. */
#pragma once

#include <stddef.h>
#include <sys/queue.h>

#include "models/base/watch.h"

struct budget;

/* Starts as {0}, and stays in place while it is granted. */
struct budget_claim {
    TAILQ_ENTRY(budget_claim) link;
    size_t bytes;
    bool is_granted;
};

struct budget *budget_new(size_t bytes);
void budget_free(struct budget *budget);

/* Waits for room. False if the watch stops first. */
bool budget_take(struct budget *budget, struct budget_claim *claim, size_t bytes, const struct watch *watch);
void budget_give_back(struct budget *budget, struct budget_claim *claim); /* if it was granted */
size_t budget_taken_bytes(struct budget *budget);
size_t budget_left_bytes(struct budget *budget);
