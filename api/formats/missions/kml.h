/* The part of KML that DJI's WPML shares. */
#pragma once

#include "api/formats/missions/xml.h"

/* Adds a waypoint for each place in the geometry's <coordinates>. A missing height is NAN. */
bool kml_read_coordinates(xmlNode *geometry, enum height_frame frame, struct items *items,
                          struct fault *fault);
bool kml_read_track(xmlNode *track, struct items *items, struct fault *fault);
