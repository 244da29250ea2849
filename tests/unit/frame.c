#include <geodesic.h>

#include "models/base/memory.h"
#include "tests/support/map_assertions.h"

static struct frame *frame_over(const char *crs, double x, double y, double side)
{
    struct vec2 corners[] = {{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}};
    return frame_for_raster(crs, corners, &why);
}

static struct geodetic place_at(const struct frame *frame, struct vec2 point)
{
    struct geodetic place;
    frame_to_geodetic(frame, &point, 1, &place);
    return place;
}

static double geodesic_m(struct geodetic a, struct geodetic b, double *bearing_deg)
{
    struct geod_geodesic earth;
    geod_init(&earth, 6378137, 1 / 298.257223563);
    double distance_m;
    geod_inverse(&earth, a.lat_deg, a.lon_deg, b.lat_deg, b.lon_deg, &distance_m, bearing_deg, NULL);
    return distance_m;
}

TEST(a_true_metric_projection_keeps_its_coordinates)
{
    struct frame *frame = frame_over("EPSG:32632", 490000, 5100000, 20000);
    assert_succeeds(frame, &why);
    assert_false(frame_is_reprojected(frame));
    assert_string_equal(frame_crs(frame), "EPSG:32632");
    assert_near(place_at(frame, (struct vec2){500000, 5110000}).lon_deg, 9, 1e-9);
    assert_near(point_at(frame, 46, 9).y, 5094047.49, 0.01);
    frame_free(frame);
}

TEST(other_projections_get_true_lengths_and_convert_back)
{
    static const struct {
        const char *crs;
        double x, y, side;
    } rasters[] = {{"EPSG:4326", 8, 46, 0.5},           {"EPSG:4326", 6, -0.25, 0.5},
                   {"EPSG:4326", 179.9, -17, 0.2},      {"EPSG:4326", 250, 40, 0.2},
                   {"EPSG:4326", 10, 89.5, 0.4},        {"EPSG:3857", 1e6, 8.4e6, 50000},
                   {"EPSG:3857", 1e6, 0, 50000},        {"EPSG:3857", 20020000, -2e6, 50000},
                   {"EPSG:2229", 6.5e6, 1.9e6, 50000},   /* feet */
                   {"EPSG:32632", 1.1e6, 5.1e6, 20000},  /* far outside its zone */
                   {"EPSG:5513", 1.05e6, 7.4e5, 20000}}; /* mirrored axes */
    for (size_t i = 0; i < COUNT(rasters); i++) {
        struct frame *frame = frame_over(rasters[i].crs, rasters[i].x, rasters[i].y, rasters[i].side);
        assert_succeeds(frame, &why);
        assert_true(frame_is_reprojected(frame));
        struct vec2 far = {rasters[i].x + rasters[i].side, rasters[i].y + rasters[i].side};
        struct vec2 ends[] = {{rasters[i].x, rasters[i].y}, far};
        frame_from_raster_crs(frame, ends, 2);
        double true_m = geodesic_m(place_at(frame, ends[0]), place_at(frame, ends[1]), NULL);
        assert_near(vec2_distance(ends[0], ends[1]) / true_m, 1, 1e-5);
        frame_to_raster_crs(frame, ends, 2);
        assert_near(vec2_distance(ends[1], far), 0, rasters[i].side * 1e-6);
        frame_free(frame);
    }
}

TEST(an_anchor_turns_y_to_its_heading)
{
    struct geodetic anchor = {47.3977507, 8.5456075};
    for (int heading = -90; heading <= 120; heading += 30) {
        struct frame *frame = frame_for_anchor(anchor, 488, heading, &why);
        assert_succeeds(frame, &why);
        double bearing_deg;
        struct geodetic ahead = place_at(frame, (struct vec2){0, 100});
        assert_near(geodesic_m(anchor, ahead, &bearing_deg), 100, 1e-4);
        assert_near(bearing_deg, heading, 1e-4);
        geodesic_m(anchor, place_at(frame, (struct vec2){100, 0}), &bearing_deg);
        assert_near(remainder(bearing_deg - heading, 360), 90, 1e-4);
        assert_near(point_at(frame, ahead.lat_deg, ahead.lon_deg).y, 100, 1e-4);
        assert_near(frame_zero_amsl_m(frame), 488, 0);
        frame_free(frame);
    }
}

TEST(the_geoid_is_egm96)
{
    struct frame *frame = frame_for_anchor((struct geodetic){46.5, 8}, 0, 0, &why);
    struct geodetic places[] = {{46.5, 8}, {47.3977507, 8.5456075}, {0, 180}, {0, -180}};
    double geoid_m[COUNT(places)];
    assert_succeeds(frame_geoid_m(frame, places, COUNT(places), geoid_m, &why), &why);
    assert_near(geoid_m[0], 50.68, 0.01);
    assert_near(geoid_m[1], 47.3, 0.5);
    assert_near(geoid_m[2], geoid_m[3], 1e-6);
    assert_true(isinf(point_at(frame, 118, 34).x));
    frame_free(frame);
}

TEST(what_cannot_be_placed_is_refused)
{
    assert_refused(frame_over("EPSG:4326", 400000, 5e6, 30), FAULT_UNSUPPORTED_MAP, "", "not on the Earth");
    assert_refused(frame_over("EPSG:4326", 0, 0, 30), FAULT_TOO_LARGE, "", "900 km");
    assert_refused(frame_over("EPSG:5773", 0, 0, 1), FAULT_UNSUPPORTED_MAP, "", "horizontal");
    assert_refused(frame_over("+proj=longlat +ellps=bessel +type=crs", 8, 46, 1), FAULT_UNSUPPORTED_MAP, "",
                   "datum");
    assert_refused(frame_over("+proj=longlat +nadgrids=none.gsb +type=crs", 8, 46, 1), FAULT_UNSUPPORTED_MAP,
                   "", "grid file");
    assert_refused(frame_for_anchor((struct geodetic){118, 34}, 0, 0, &why), FAULT_INVALID_REQUEST, "",
                   "Latitude");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_true_metric_projection_keeps_its_coordinates),
        cmocka_unit_test(other_projections_get_true_lengths_and_convert_back),
        cmocka_unit_test(an_anchor_turns_y_to_its_heading),
        cmocka_unit_test(the_geoid_is_egm96),
        cmocka_unit_test(what_cannot_be_placed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
