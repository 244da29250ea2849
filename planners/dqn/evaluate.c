#include "planners/dqn/evaluate.h"

#include <stdlib.h>

enum { GOALS_PER_WORLD = 2, STARTS_PER_GOAL = 5 };

int allowed_moves(double optimum)
{
    return (int)(3 * optimum) + 20;
}

void score_query(struct score *score, const struct dqn_settings *settings, const struct grid *grid,
                 struct cell start, struct cell goal, double optimum, const struct watch *watch)
{
    struct walk walk = {0};
    walk_begin(&walk, grid, start, goal);
    policy_follow(settings, &walk, allowed_moves(optimum), watch);
    score->queries++;
    if (walk_arrived(&walk)) {
        struct cell_path path = {0};
        walk_erase_loops(&walk, &path);
        for (size_t i = 1; i < path.count; i++)
            score->length_ratios += cell_length(cell_sub(path.items[i], path.items[i - 1])) / optimum;
        score->solved++;
        free(path.items);
    }
    free(walk.trail.items);
}

struct score score_worlds(const struct dqn_settings *settings, const struct course_source *source, int worlds,
                          const struct watch *watch)
{
    struct score score = {0};
    struct course course = {0};
    struct rng rng = rng_seeded(0, UINT64_MAX);
    for (int world = 0; world < worlds && !watch_stopped(watch) && course_draw(&course, source, &rng);
         world++)
        for (int query = 0; query < GOALS_PER_WORLD * STARTS_PER_GOAL; query++) {
            if (query && query % STARTS_PER_GOAL == 0)
                course_draw_goal(&course, &rng);
            struct cell start = course_draw_start(&course, &rng, 1);
            score_query(&score, settings, course.grid, start, course.goal, course_distance(&course, start),
                        watch);
        }
    course_close(&course);
    return score;
}
