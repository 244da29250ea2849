/* Whether rings make valid polygons, and their repair where they do not. For zone.c. */
#pragma once

#include "models/world/airspace/zone.h"

bool rings_check(const struct ring *rings, size_t ring_count, struct fault *fault);
/* Replaces the zone's rings: see zone_repair(). */
bool rings_repair(struct zone *zone, struct fault *fault);
