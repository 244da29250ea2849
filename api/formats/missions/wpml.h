/* DJI's WPML: a ZIP of template.kml, which the editor shows, and waylines.wpml, which is flown. Waylines know
 * heights above the ellipsoid or above take-off, and none above sea level. */
#pragma once

#include "api/formats/missions/archive.h"
#include "api/formats/missions/kml.h"
#include "api/formats/missions/reading.h"

#define WPML_STOP_AT_POINT "toPointAndStopWithDiscontinuityCurvature"
