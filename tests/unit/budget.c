#include "tests/support/testing.h"

#include <unistd.h>

#include "models/base/budget.h"

static const atomic_bool yes = true;
static const struct watch impatient = {.cancelled = &yes};

struct waiter {
    struct budget *budget;
    struct budget_claim claim;
    size_t bytes;
    atomic_bool cancelled;
    pthread_t thread;
};

static void *wait_for_room(void *argument)
{
    struct waiter *waiter = argument;
    budget_take(waiter->budget, &waiter->claim, waiter->bytes,
                &(struct watch){.cancelled = &waiter->cancelled});
    return NULL;
}

static bool would_start(struct budget *budget, size_t bytes)
{
    struct budget_claim claim;
    bool started = budget_take(budget, &claim, bytes, &impatient);
    budget_give_back(budget, &claim);
    return started;
}

/* Of 100 bytes, 50 are taken, and 80 are waited for. */
static void crowd(struct budget_claim *running, struct waiter *large)
{
    *large = (struct waiter){.budget = budget_new(100), .bytes = 80};
    assert_true(budget_take(large->budget, running, 50, &impatient));
    pthread_create(&large->thread, NULL, wait_for_room, large);
    while (would_start(large->budget, 30))
        usleep(1000);
}

TEST(small_claims_pass_a_large_one_only_with_room_that_it_will_not_need)
{
    struct budget_claim running, small;
    struct waiter large;
    crowd(&running, &large);
    assert_true(budget_take(large.budget, &small, 15, &impatient));
    assert_true(would_start(large.budget, 5));
    assert_false(would_start(large.budget, 6));
    budget_give_back(large.budget, &running);
    pthread_join(large.thread, NULL);
    assert_int_equal(budget_left_bytes(large.budget), 5);
    budget_free(large.budget);
}

TEST(a_cancelled_claim_leaves_the_line)
{
    struct budget_claim running;
    struct waiter large;
    crowd(&running, &large);
    large.cancelled = true;
    pthread_join(large.thread, NULL);
    assert_false(large.claim.is_granted);
    assert_true(would_start(large.budget, 50));
    assert_false(would_start(large.budget, 51));
    budget_give_back(large.budget, &running);
    assert_true(would_start(large.budget, 1000));
    budget_free(large.budget);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_claims_pass_a_large_one_only_with_room_that_it_will_not_need),
        cmocka_unit_test(a_cancelled_claim_leaves_the_line),
    };
    return cmocka_run_group_tests_name("budget", tests, NULL, NULL);
}
