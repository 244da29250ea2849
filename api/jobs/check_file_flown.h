/* What a vehicle flies when it is given an itinerary, and the judging of that. A file that is checked and a
 * route that is exported both come through here, so an export is held to what an import would find. */
#pragma once

#include "api/formats/missions/formats.h"
#include "api/jobs/mission_json.h"

/* A point of the path, with the leg that leads to it. */
struct flown_point {
    int item;            /* its number in the file */
    double cut_m;        /* how early the vehicle may turn here */
    bool is_between;     /* only there to follow the ground */
    bool follows_ground; /* the leg keeps its height above ground between the path's points too */
    bool touches_ground; /* the leg is a take-off or a landing */
};

/* Flown in some cases only, and so no part of the path. */
struct side_path {
    struct vec3 points[3];
    size_t leg; /* that its violations are put down to */
    const char *name;
};

/* Start from {0}. */
struct flown {
    struct path path;
    struct {
        struct flown_point *items;
        size_t count, capacity;
    } points;
    struct {
        struct side_path *items;
        size_t count, capacity;
    } side_paths;
    bool returns_to_launch;
    double waiting_s;
    const struct item *repeating; /* one whose loop or circle is flown more often than the path has it */
};

struct flying_habits {
    enum format_content content;
    double acceptance_radius_m, return_height_m; /* the vehicle's own; NAN for its autopilot's default */
    const struct vec3 *home;                     /* in place of the itinerary's, or NULL */
    bool straightens_curves;                     /* which are otherwise refused */
};

/* What it assumes goes into the itinerary's notes. */
bool flown_trace(const struct world *world, struct itinerary *itinerary, const struct flying_habits *habits,
                 struct flown *out, struct fault *fault);
void flown_clear(struct flown *flown);

/* The z of the ground, or on voxels of the floor, below a point; NAN where it is not known. */
double ground_below(const struct world *world, struct vec3 point);
/* As the formats with heights above the ellipsoid use it: in whole centimetres, so that heights survive. */
bool geoid_at(const struct world *world, struct geodetic place, double *geoid_m, struct fault *fault);
/* Adds the shapes of a MAVLink fence after the mission's zones. */
bool mission_add_fence(const struct world *world, const struct items *fence, struct mission *mission,
                       struct fault *fault);

/* Asks route_verify() about pieces of a route: without the limits on totals, and without measuring exposure.
 */
struct judge {
    const struct world *world;
    const struct mission *whole;
    struct mission mission;
    const struct watch *watch;
    struct violations found; /* by the last call */
    struct fault fault;      /* of a judging that failed */
    bool has_failed;
};

struct judge judge_open(const struct world *world, const struct mission *mission, const struct watch *watch);
/* False, with the fault, if any judging failed. */
bool judge_close(struct judge *judge, struct fault *fault);
bool judge_piece(struct judge *judge, const struct vec3 *points, size_t count);
/* Whether the vehicle may turn anywhere within cut_m of that point of the path. */
bool judge_cut(struct judge *judge, const struct flown *flown, size_t point, double cut_m);
/* The whole path with its cuts, as route_verify() does a route. With notes, also its side paths. */
void judge_flown(struct judge *judge, const struct flown *flown, struct route *route,
                 struct violations *found, struct bytes *notes);

/* As in `zone 2`, or `min_agl by 0.31`. */
void violation_in_words(const struct violation *violation, char *words, size_t size);
