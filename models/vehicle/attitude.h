/* Rotations of the body, whose x is forward, y left and z up. */
#pragma once

#include "models/base/vec.h"

struct quaternion {
    double w, x, y, z;
};

/* The body's axes in the map's frame. */
struct axes {
    struct vec3 forward, left, up;
};

/* a + b * factor */
static inline struct vec3 vec3_along(struct vec3 a, struct vec3 b, double factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline struct vec3 vec3_capped(struct vec3 a, double length)
{
    double squared = vec3_dot(a, a);
    return squared > length * length ? vec3_scale(a, length / sqrt(squared)) : a;
}

static inline struct vec3 quaternion_up(struct quaternion q)
{
    return (struct vec3){2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x),
                         1 - 2 * (q.x * q.x + q.y * q.y)};
}

static inline struct axes quaternion_axes(struct quaternion q)
{
    return (struct axes){
        {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)},
        {2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x)},
        quaternion_up(q)};
}

/* a, and then b about the axes that a has turned. */
static inline struct quaternion quaternion_product(struct quaternion a, struct quaternion b)
{
    return (struct quaternion){
        (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z), (a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
        (a.w * b.y - a.x * b.z) + (a.y * b.w + a.z * b.x), (a.w * b.z + a.x * b.y) - (a.y * b.x - a.z * b.w)};
}

/* Turned about the body's axes by a small rotation vector, using the series of the sine and cosine. */
static inline struct quaternion quaternion_turned(struct quaternion q, struct vec3 turn_rad)
{
    double squared = vec3_dot(turn_rad, turn_rad);
    struct vec3 part = vec3_scale(turn_rad, 0.5 - squared * (1.0 / 48));
    return quaternion_product(q, (struct quaternion){1 - squared * 0.125, part.x, part.y, part.z});
}

/* up is a unit vector that does not point straight down. */
static inline struct quaternion quaternion_facing(struct vec3 up, double yaw_rad)
{
    double norm = sqrt(2 + 2 * up.z);
    return quaternion_product((struct quaternion){(1 + up.z) / norm, -up.y / norm, up.x / norm, 0},
                              (struct quaternion){cos(yaw_rad / 2), 0, 0, sin(yaw_rad / 2)});
}

static inline struct vec3 axes_to_body(const struct axes *axes, struct vec3 vector)
{
    return (struct vec3){vec3_dot(axes->forward, vector), vec3_dot(axes->left, vector),
                         vec3_dot(axes->up, vector)};
}

/* Roll, pitch and yaw, as x, y and z: the body is turned by yaw about z, pitch about y, and roll about x. */
static inline struct vec3 quaternion_angles_deg(struct quaternion q)
{
    struct axes axes = quaternion_axes(q);
    return (struct vec3){degrees(atan2(axes.left.z, axes.up.z)), degrees(asin(clamp(-axes.forward.z, -1, 1))),
                         degrees(atan2(axes.forward.y, axes.forward.x))};
}
