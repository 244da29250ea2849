/* Verifies what is flown off a route's legs, at its corners and after them. Each reports the worst of each
 * rule that is broken, and with no list stops at the first. */
#pragma once

#include "models/route/motion.h"
#include "models/route/verify.h"

/* The track is what motion_fly() gives for the leg. A slower aircraft is nearer the legs, so the space
 * between is held to the rules too. What strays by less than residual_m counts as on the legs. */
bool track_verify(const struct verifier *verifier, const struct legs *legs, size_t leg,
                  const struct path *track, double residual_m, struct violations *found);
double track_stray_m(const struct legs *legs, size_t leg, const struct path *track);

/* Whether a leg in the air breaks a rule with the verifier's tolerance. The worst is by how many metres. */
bool legs_lack_room(const struct verifier *verifier, const struct legs *legs, struct violation *worst);

/* The turn at the end of a leg where it or the next follows the ground, whose height the aircraft then keeps.
 */
bool following_turn_verify(const struct verifier *verifier, const struct flying *flying, size_t leg,
                           struct violations *found);

/* Where no model gives the track: for a turn anywhere within cut_m of the end of that leg. */
bool corner_verify(const struct verifier *verifier, const struct legs *legs, size_t leg, double cut_m,
                   struct violations *found);
