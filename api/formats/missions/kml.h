/* The part of KML that DJI's WPML shares. */
#pragma once

#include "api/formats/missions/xml.h"

/* Adds a waypoint for each place in the geometry's <coordinates>. A missing height is NAN. */
bool kml_read_coordinates(xmlNode *geometry, enum height_frame frame, struct items *items,
                          struct fault *fault);
bool kml_read_track(xmlNode *track, struct items *items, struct fault *fault);
/* Reads numbers that commas join, with or without blanks beside the commas. Returns how many, or 0. */
size_t kml_read_tuple(const char **at, double numbers[3]);
