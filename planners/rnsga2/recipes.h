/* The two ways in which routes are made and varied. Their genes are tracks. */
#pragma once

#include <pthread.h>

#include "planners/rnsga2/editor.h"
#include "planners/rnsga2/guide.h"
#include "planners/rnsga2/rnsga2.h"

/* The context of a recipe's create and breed. Each of its hands has an editor of its own. */
struct nursery {
    struct airspace airspace;
    const struct rnsga2_settings *settings;
    struct watch watch;
    struct editor editors[CREW_MOST_HANDS];
    /* For the tuned recipe. */
    struct guide *rough_guide, *fine_guide; /* the fine one is made by the first seed that needs it */
    pthread_mutex_t fine_guide_lock;
    struct nodes first_route;
};

struct recipe {
    /* Optional. Fails if it finds that the mission has no route. */
    bool (*prepare)(struct nursery *nursery, struct fault *fault);
    struct member (*create)(void *nursery, size_t number, struct rng *rng, int hand);
    struct member (*breed)(void *nursery, const struct member *mother, const struct member *father,
                           struct rng *rng, int hand);
    enum worth_measure worth;
};

extern const struct recipe tuned_recipe, paper_recipe;
