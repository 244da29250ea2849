#include "tests/support/testing.h"

#include <pthread.h>
#include <stdatomic.h>

#include "models/base/cache.h"
#include "models/base/memory.h"

static atomic_int built, destroyed;

static void *build(const void *argument, size_t *bytes, struct fault *fault)
{
    if (!argument) {
        fault_fill(fault, FAULT_NOT_FOUND, "", "No such thing.");
        return NULL;
    }
    built++;
    *bytes = 100;
    return text_copy(argument);
}

static void destroy(void *value)
{
    destroyed++;
    free(value);
}

static const struct cache_recipe recipe = {build, destroy};

static const char *hold(struct cache *cache, const char *key)
{
    struct fault fault;
    return cache_hold(cache, key, &recipe, key, &fault);
}

static void *use_often(void *cache)
{
    for (int i = 0; i < 2000; i++)
        cache_release(cache, hold(cache, i % 2 ? "a" : "b"));
    return NULL;
}

TEST(threads_share_one_build)
{
    built = destroyed = 0;
    struct cache *cache = cache_new(1000);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, use_often, cache);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(built, 2);
    cache_free(cache);
    assert_int_equal(destroyed, 2);
}

TEST(the_least_recent_goes_first_but_never_while_held)
{
    built = destroyed = 0;
    struct cache *cache = cache_new(300);
    const char *held = hold(cache, "held");
    for (const char *key = "abac"; *key; key++)
        cache_release(cache, hold(cache, (char[]){*key, 0}));
    assert_int_equal(cache_bytes(cache), 300);
    cache_release(cache, hold(cache, "a"));
    assert_int_equal(built, 4);
    cache_forget(cache, "he");
    assert_string_equal(held, "held");
    cache_release(cache, held);
    assert_int_equal(destroyed, 2);
    cache_free(cache);
}

TEST(a_failed_build_is_not_kept)
{
    struct cache *cache = cache_new(300);
    struct fault fault;
    assert_null(cache_hold(cache, "a", &recipe, NULL, &fault));
    assert_int_equal(fault.code, FAULT_NOT_FOUND);
    const char *value = hold(cache, "a");
    assert_string_equal(value, "a");
    cache_release(cache, value);
    cache_free(cache);
}

TEST(shedding_spares_what_is_held_and_the_most_recent)
{
    built = destroyed = 0;
    struct cache *cache = cache_new(1000);
    const char *held = hold(cache, "held");
    for (const char *key = "abc"; *key; key++)
        cache_release(cache, hold(cache, (char[]){*key, 0}));
    cache_shed(cache, 150);
    cache_release(cache, hold(cache, "c"));
    assert_int_equal(cache_bytes(cache), 200);
    assert_int_equal(built, 4);
    cache_release(cache, held);
    cache_free(cache);
}

/* Asks for the key that is being built, as a second thread would. */
static void *build_while_awaited(const void *cache, size_t *bytes, struct fault *fault)
{
    const atomic_bool yes = true;
    assert_null(cache_hold_watched((struct cache *)cache, "a", &recipe, "a", &(struct watch){&yes}, fault));
    assert_int_equal(fault->code, FAULT_CANCELLED);
    return build("a", bytes, fault);
}

TEST(a_wait_for_a_build_can_be_cancelled)
{
    struct cache *cache = cache_new(300);
    struct fault fault;
    const char *value =
        cache_hold(cache, "a", &(struct cache_recipe){build_while_awaited, destroy}, cache, &fault);
    assert_string_equal(value, "a");
    cache_release(cache, value);
    cache_free(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_one_build),
        cmocka_unit_test(the_least_recent_goes_first_but_never_while_held),
        cmocka_unit_test(a_failed_build_is_not_kept),
        cmocka_unit_test(shedding_spares_what_is_held_and_the_most_recent),
        cmocka_unit_test(a_wait_for_a_build_can_be_cancelled),
    };
    return cmocka_run_group_tests_name("cache", tests, NULL, NULL);
}
