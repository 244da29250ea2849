#include "models/vehicle/motion_filter.h"

struct motion_filter motion_filter_at(struct motion start, double position_m, double velocity_mps,
                                      double acceleration_mps2)
{
    return (struct motion_filter){.mean = start,
                                  .pp = position_m * position_m,
                                  .vv = velocity_mps * velocity_mps,
                                  .aa = acceleration_mps2 * acceleration_mps2};
}

void motion_filter_predict(struct motion_filter *filter, struct vec3 known_mps2, double wander)
{
    const double t = CONTROL_STEP_S, half_square = t * t / 2;
    motion_advance(&filter->mean, known_mps2);
    double pp = filter->pp + t * filter->pv + half_square * filter->pa;
    double pv = filter->pv + t * filter->vv + half_square * filter->va;
    double pa = filter->pa + t * filter->va + half_square * filter->aa;
    double vv = filter->vv + t * filter->va, va = filter->va + t * filter->aa;
    filter->pp = pp + t * pv + half_square * pa;
    filter->pv = pv + t * pa;
    filter->pa = pa;
    filter->vv = vv + t * va;
    filter->va = va;
    filter->aa += wander * wander * t;
}

void motion_filter_correct(struct motion_filter *filter, struct vec3 position, double position_noise_m,
                           struct vec3 velocity, double velocity_noise_mps)
{
    /* The floor keeps a perfect sensor from making the covariance singular. */
    const double floor = 1e-5;
    struct motion_filter was = *filter;
    double spread_p = was.pp + position_noise_m * position_noise_m + floor;
    double spread_v = was.vv + velocity_noise_mps * velocity_noise_mps + floor;
    double scale = 1 / (spread_p * spread_v - was.pv * was.pv);
    /* The gains on each measurement's surprise; x, y and z are position, velocity and acceleration. */
    struct vec3 with_p = {was.pp, was.pv, was.pa}, with_v = {was.pv, was.vv, was.va};
    struct vec3 by_p = vec3_scale(vec3_along(vec3_scale(with_p, spread_v), with_v, -was.pv), scale);
    struct vec3 by_v = vec3_scale(vec3_along(vec3_scale(with_v, spread_p), with_p, -was.pv), scale);

    struct vec3 off_p = vec3_sub(position, was.mean.position), off_v = vec3_sub(velocity, was.mean.velocity);
    filter->mean.position = vec3_along(vec3_along(was.mean.position, off_p, by_p.x), off_v, by_v.x);
    filter->mean.velocity = vec3_along(vec3_along(was.mean.velocity, off_p, by_p.y), off_v, by_v.y);
    filter->mean.acceleration = vec3_along(vec3_along(was.mean.acceleration, off_p, by_p.z), off_v, by_v.z);
    filter->pp -= by_p.x * was.pp + by_v.x * was.pv;
    filter->pv -= by_p.x * was.pv + by_v.x * was.vv;
    filter->pa -= by_p.x * was.pa + by_v.x * was.va;
    filter->vv -= by_p.y * was.pv + by_v.y * was.vv;
    filter->va -= by_p.y * was.pa + by_v.y * was.va;
    filter->aa -= by_p.z * was.pa + by_v.z * was.va;
}
