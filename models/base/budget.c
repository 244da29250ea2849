#include "models/base/budget.h"

#include "models/base/memory.h"

TAILQ_HEAD(claims, budget_claim);

struct budget {
    pthread_mutex_t lock;
    pthread_cond_t eased;
    struct claims claims; /* granted or waiting, oldest first */
    size_t bytes, taken_bytes;
};

struct budget *budget_new(size_t bytes)
{
    struct budget *budget = NEW(struct budget, 1);
    *budget = (struct budget){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .bytes = bytes};
    TAILQ_INIT(&budget->claims);
    return budget;
}

void budget_free(struct budget *budget)
{
    free(budget);
}

static bool fits(const struct budget *budget, const struct budget_claim *claim)
{
    size_t older_bytes = 0;
    for (const struct budget_claim *older = TAILQ_FIRST(&budget->claims); older != claim;
         older = TAILQ_NEXT(older, link)) {
        if (older->is_granted)
            older_bytes += older->bytes;
        else if (older->bytes + (budget->taken_bytes - older_bytes) + claim->bytes > budget->bytes)
            return false;
    }
    return !budget->taken_bytes || budget->taken_bytes + claim->bytes <= budget->bytes;
}

static void leave(struct budget *budget, struct budget_claim *claim)
{
    TAILQ_REMOVE(&budget->claims, claim, link);
    pthread_cond_broadcast(&budget->eased);
}

bool budget_take(struct budget *budget, struct budget_claim *claim, size_t bytes, const struct watch *watch)
{
    *claim = (struct budget_claim){.bytes = bytes};
    pthread_mutex_lock(&budget->lock);
    TAILQ_INSERT_TAIL(&budget->claims, claim, link);
    while (!(claim->is_granted = !bytes || fits(budget, claim)) && !watch_stopped(watch))
        watch_doze(&budget->eased, &budget->lock);
    if (claim->is_granted)
        budget->taken_bytes += bytes;
    else
        leave(budget, claim);
    pthread_mutex_unlock(&budget->lock);
    return claim->is_granted;
}

void budget_give_back(struct budget *budget, struct budget_claim *claim)
{
    if (!claim->is_granted)
        return;
    pthread_mutex_lock(&budget->lock);
    budget->taken_bytes -= claim->bytes;
    claim->is_granted = false;
    leave(budget, claim);
    pthread_mutex_unlock(&budget->lock);
}

size_t budget_taken_bytes(struct budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    size_t bytes = budget->taken_bytes;
    pthread_mutex_unlock(&budget->lock);
    return bytes;
}

size_t budget_left_bytes(struct budget *budget)
{
    size_t taken_bytes = budget_taken_bytes(budget);
    return taken_bytes < budget->bytes ? budget->bytes - taken_bytes : 0;
}
