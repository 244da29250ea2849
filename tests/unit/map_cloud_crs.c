/* Clouds whose units and place come from a CRS, read through the real child program. */
#include "models/base/memory.h"
#include "tests/support/map_assertions.h"

#define FREE "unknown=free&resolution=1"
#define US_FOOT_M (1200.0 / 3937)
#define KEYS(...)                                                                                            \
    (const uint16_t[])                                                                                       \
    {                                                                                                        \
        __VA_ARGS__, 0                                                                                       \
    }
#define PROJECTED 1024, 1, 3072
#define UTM_32_WKT(unit, false_easting)                                                                      \
    "PROJCS[\"Site\",GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563]],"      \
    "PRIMEM[\"Greenwich\",0],UNIT[\"degree\",0.0174532925199433]],PROJECTION[\"Transverse_Mercator\"],"      \
    "PARAMETER[\"central_meridian\",9],PARAMETER[\"scale_factor\",0.9996],"                                  \
    "PARAMETER[\"false_easting\"," false_easting "],UNIT[" unit "]]"

/* This is at 45 N, 9 E in UTM zone 32, where the geoid is 41.5 m above the ellipsoid. */
static const struct vec3 site = {500000, 4982950.4, 300};

static void add_record(struct bytes *file, uint16_t id, const void *data, size_t size, bool is_extended)
{
    char head[60] = "\0\0LASF_Projection";
    memcpy(head + 18, &id, sizeof id);
    memcpy(head + 20, &(uint16_t){size}, 2);
    bytes_add(file, head, is_extended ? 60 : 54);
    bytes_add(file, data, size);
}

/* One point. keys are ids and values in turn, up to a 0. WKT goes after the point, as LAS 1.4 allows. */
static struct world *from_las(struct vec3 point, const uint16_t *keys, const char *wkt, const char *query)
{
    uint16_t directory[64] = {1, 1, 0};
    for (; keys && *keys; keys += 2)
        memcpy(directory + 4 * ++directory[3], (uint16_t[]){keys[0], 0, 1, keys[1]}, 8);
    struct bytes file = {0};
    char header[375] = {'L',        'A', 'S',       'F',        [6] = wkt ? 16 : 0,  [24] = 1, 4,
                        [94] = 119, 1,   [100] = 1, [105] = 20, [243] = wkt != NULL, [247] = 1};
    memcpy(header + 131, (double[]){1, 1, 1, point.x, point.y, point.z}, 6 * sizeof(double));
    bytes_add(&file, header, sizeof header);
    add_record(&file, 34735, directory, 8 + 8 * (size_t)directory[3], false);
    memcpy(file.data + 96, &(uint32_t){file.size}, 4);
    bytes_add(&file, (char[20]){0}, 20);
    if (wkt) {
        memcpy(file.data + 235, &(uint32_t){file.size}, 4);
        add_record(&file, 2112, wkt, strlen(wkt), true);
    }
    struct world *world = sample_map(file.data, file.size, query, &why);
    bytes_clear(&file);
    return world;
}

/* As it is stored, the map's one voxel holds 45 N, 9 E at this height. */
static void assert_at_site(struct world *world, double amsl_m)
{
    struct world *stored = accepted(sample_stored_copy(accepted(world), &why));
    assert_non_null(stored->frame);
    struct vec2 at = point_at(stored->frame, 45, 9);
    assert_near(at.x, stored->low.x + 0.5, 0.51);
    assert_near(at.y, stored->low.y + 0.5, 0.51);
    assert_near(stored->low.z + frame_zero_amsl_m(stored->frame), floor(amsl_m), 0);
    world_free(stored);
    world_free(world);
}

TEST(heights_take_the_files_own_unit)
{
    const uint16_t *const statements[] = {KEYS(PROJECTED, 32632, 4096, 6360),
                                          KEYS(PROJECTED, 32632, 4099, 9003),
                                          KEYS(PROJECTED, 32632, 4096, 5703, 4099, 9003)};
    for (size_t i = 0; i < COUNT(statements); i++)
        assert_at_site(from_las(site, statements[i], NULL, i ? FREE : FREE "&unit=m"), 300 * US_FOOT_M);
    assert_at_site(from_las(site, NULL,
                            "COMPD_CS[\"Both\"," UTM_32_WKT(
                                "\"metre\",1", "500000") ",VERT_CS[\"Height\","
                                                         "VERT_DATUM[\"Sea\",2005],UNIT[\"foot\",0.3048]]]",
                            FREE),
                   300 * 0.3048);
    assert_at_site(from_las(site, statements[0], NULL, FREE "&height_unit=m"), 300);
    assert_refused(from_las(site, statements[0], NULL, FREE "&unit=ft"), FAULT_UNSUPPORTED_MAP, "/unit",
                   "says otherwise");
    struct world *world = accepted(from_las(site, KEYS(3076, 9002, 4099, 9001), NULL, FREE));
    assert_near(vec3_distance(world->low, (struct vec3){152400, 1518803, 300}), 0, 0);
    assert_null(world->frame);
    world_free(world);
}

TEST(a_projection_in_feet_becomes_metres)
{
    struct vec3 in_feet = vec3_scale(site, 1 / 0.3048);
    const char *wkt = UTM_32_WKT("\"foot\",0.3048", "1640419.947506562");
    assert_refused(from_las(in_feet, NULL, wkt, FREE), FAULT_UNSUPPORTED_MAP, "/height_unit", "feet");
    assert_at_site(from_las(in_feet, KEYS(4099, 9002), wkt, FREE), 300);
    assert_at_site(from_las(in_feet, KEYS(PROJECTED, 32632, 3076, 9002, 4099, 9002), NULL, FREE), 300);
    struct world *world = accepted(from_las(in_feet, NULL, wkt, FREE "&unit=ft"));
    assert_near(world->low.x, site.x, 0);
    assert_at_site(world, 300);
}

TEST(degrees_and_ellipsoidal_heights_are_converted)
{
    assert_at_site(from_las((struct vec3){9, 45, 300}, KEYS(1024, 2, 2048, 4326), NULL, FREE), 300);
    assert_at_site(from_las(site, KEYS(PROJECTED, 32632, 4096, 5030), NULL, FREE), 300 - 41.5);
    assert_at_site(
        sample_map_of_text("lat,lon,alt\n45,9,300\n", FREE "&crs=EPSG:4326&height_reference=ellipsoid", &why),
        300 - 41.5);
    assert_refused(sample_map_of_text("1 2 3\n", FREE "&height_reference=ellipsoid", &why),
                   FAULT_NOT_GEOREFERENCED, "/height_reference", "crs");
}

TEST(what_contradicts_the_crs_is_refused)
{
    const uint16_t *utm = KEYS(PROJECTED, 32632);
    assert_at_site(from_las(site, utm, NULL, FREE "&anchor=45.0001,9,298"), 300);
    static const char *const anchors[] = {FREE "&anchor=45.01,9,300", FREE "&anchor=45,9,120",
                                          FREE "&anchor=45,9,300,90"};
    for (size_t i = 0; i < COUNT(anchors); i++)
        assert_refused(from_las(site, utm, NULL, anchors[i]), FAULT_UNSUPPORTED_MAP, "/anchor",
                       "45.000000, 9.000000");
    assert_at_site(from_las((struct vec3){0, 0, 5}, utm, NULL, FREE "&crs=local&anchor=45,9,120"), 125);
    assert_refused(from_las(site, utm, NULL, FREE "&crs=EPSG:32633"), FAULT_UNSUPPORTED_MAP, "/crs",
                   "another CRS");
    assert_refused(from_las(site, utm, NULL, FREE "&up=y"), FAULT_UNSUPPORTED_MAP, "/up", "z is up");
    assert_refused(from_las(site, KEYS(PROJECTED, 1), NULL, FREE), FAULT_UNSUPPORTED_MAP, "/crs",
                   "not known");
    assert_refused(from_las(site, NULL, "PROJCS[\"Cut", FREE), FAULT_UNSUPPORTED_MAP, "/crs", "not known");
    assert_at_site(from_las(site, KEYS(PROJECTED, 1), NULL, FREE "&crs=EPSG:32632"), 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heights_take_the_files_own_unit),
        cmocka_unit_test(a_projection_in_feet_becomes_metres),
        cmocka_unit_test(degrees_and_ellipsoidal_heights_are_converted),
        cmocka_unit_test(what_contradicts_the_crs_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
