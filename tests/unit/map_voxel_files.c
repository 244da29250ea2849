/* Inline maps, .3dmap and OctoMap. */
#include "models/base/memory.h"
#include "tests/support/bench.h"
#include "tests/support/map_assertions.h"

#define SMALL "voxel 4 3 2\n0 0 0\n3 1 1\n"

static struct world *from_text(const char *text, const char *query)
{
    return sample_map_of_text(text, query, &why);
}

TEST(a_3dmap_reads_the_same_however_it_was_saved)
{
    static const char *const forms[] = {
        "\xef\xbb\xbfvoxel 4 3 2\r\n0 0 0\r\n\r\n3 1 1", "VOXEL 4 3 2\r0 0 0\r3 1 1\r",
        "# a room\n\nvoxel\t4\t3\t2\n  0\t0\t0 \n3,1,1,,\n,,\n", "\"voxel\";4;3;2\n0;0;0\n3.0;1;1\n",
        "{\"kind\":\"voxels\",\"size\":[4,3,2],\"blocked\":[[0,0,0]],\"boxes\":[[3,1,1,9,1,9]]}"};
    struct world *clean = accepted(from_text(SMALL, ""));
    assert_int_equal(voxel_map_count(clean->voxels, VOXEL_OCCUPIED), 2);
    assert_int_equal(state_at(clean, 3.5, 1.5, 1.5), VOXEL_OCCUPIED);
    for (size_t i = 0; i < COUNT(forms); i++)
        assert_same_voxels(clean, from_text(forms[i], ""));
    world_free(clean);
}

TEST(a_reversed_3dmap_lists_free_voxels)
{
    struct world *world = accepted(from_text("rev_voxel 4 3 2\n1 1 1\n", ""));
    assert_int_equal(voxel_map_count(world->voxels, VOXEL_OCCUPIED), 23);
    assert_int_equal(state_at(world, 1.5, 1.5, 1.5), VOXEL_FREE);
    world_free(world);
}

TEST(a_3dmap_can_be_turned_scaled_and_placed)
{
    struct world *world =
        accepted(from_text(SMALL, "up=y&resolution=1,1,0.25&origin=10,20,30&anchor=47,8,400,90"));
    assert_near(vec3_distance(world->high, (struct vec3){14, 22, 30.75}), 0, 1e-12);
    assert_int_equal(state_at(world, 10.5, 21.5, 30.1), VOXEL_OCCUPIED);
    assert_int_equal(state_at(world, 13.5, 20.5, 30.3), VOXEL_OCCUPIED);
    assert_true(point_at(world->frame, 47, 8.001).y > 70);
    world_free(world);
}

TEST(bad_files_and_options_are_named)
{
    static const struct {
        const char *text, *query;
        enum fault_code code;
        const char *pointer, *words;
    } cases[] = {
        {"", "", FAULT_UNSUPPORTED_MAP, "", "empty"},
        {"Dear pilot,", "", FAULT_UNSUPPORTED_MAP, "", "not recognised"},
        {"ASTM-E57", "", FAULT_UNSUPPORTED_MAP, "", "E57"},
        {SMALL "4 0 0\n", "", FAULT_UNSUPPORTED_MAP, "", "Line 4 reads \"4 0 0\""},
        {SMALL "1 1\n", "", FAULT_UNSUPPORTED_MAP, "", "Line 4"},
        {SMALL "1 1 0.5\n", "", FAULT_UNSUPPORTED_MAP, "", "Line 4"},
        {"voxel 4 0 2\n", "", FAULT_UNSUPPORTED_MAP, "", "at least one"},
        {"voxel 4000000000 1 1\n", "", FAULT_TOO_LARGE, "", "limit"},
        {"rev_voxel 1000 1000 1000\n", "", FAULT_TOO_LARGE, "", "expand"},
        {SMALL, "unknown=free", FAULT_INVALID_REQUEST, "/unknown", "does not apply"},
        {SMALL, "crs=EPSG:4326", FAULT_INVALID_REQUEST, "/crs", "does not apply"},
        {SMALL, "resolution=0,5", FAULT_INVALID_REQUEST, "/resolution", "one number"},
        {SMALL, "anchor=47,8", FAULT_INVALID_REQUEST, "/anchor", "LAT,LON,AMSL"},
        {"{\"kind\":\"voxels\",\"size\":[2,2,2],\"blocked\":[[0,0,2]]}", "", FAULT_INVALID_REQUEST,
         "/blocked/0", "outside"},
        {"{\"kind\":\"voxels\",\"size\":[2,2,2],\"boxes\":[[1,0,0,0,0,0]]}", "", FAULT_INVALID_REQUEST,
         "/boxes/0", "lowest"},
        {"{\"kind\":\"terrain\",\"resolution\":1,\"heights\":[[1,2],[1,2,3]]}", "", FAULT_INVALID_REQUEST,
         "/heights/1", "3 heights"},
        {"{\"kind\":\"terrain\",\"resolution\":1,\"heights\":[[1,2],[1,2]],\"crs\":\"+proj=merc\"}", "",
         FAULT_INVALID_REQUEST, "/crs", "code"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(from_text(cases[i].text, cases[i].query), cases[i].code, cases[i].pointer,
                       cases[i].words);
}

TEST(inline_terrain_runs_from_south_to_north)
{
    struct world *world =
        accepted(from_text("{\"kind\": \"terrain\", \"resolution\": [0.002, 0.001], \"origin\": [8, 46],"
                           "\"crs\": \"EPSG:4326\", \"heights\": [[100, 104, null], [102, 110, 0]]}",
                           ""));
    assert_near(ground_at(world, 46.00075, 8.001), 105, 0.01);
    assert_true(isnan(ground_at(world, 46.0005, 8.003)));
    world_free(world);
}

/* A path down to the cube of four voxels a side at (0, 0, 0). Its first child is a free leaf, and its second
 * holds one occupied voxel, at (3, 1, 0). */
static struct bytes small_octomap(int stated_nodes)
{
    struct bytes file = {0};
    bytes_printf(&file, "# Octomap OcTree binary file\nid OcTree\nsize %d\nres 0.5\ndata\n", stated_nodes);
    bytes_add(&file, "\0\xc0", 2);
    for (int depth = 1; depth < 14; depth++)
        bytes_add(&file, "\3\0", 2);
    bytes_add(&file, "\x0d\0\x80\0", 4);
    return file;
}

TEST(unseen_space_in_an_octomap_is_blocked_unless_freed)
{
    struct bytes file = small_octomap(18);
    struct world *world = accepted(sample_map(file.data, file.size, "", &why));
    assert_near(vec3_length(world->low) + vec3_distance(world->high, (struct vec3){2, 1, 1}), 0, 0);
    assert_int_equal(state_at(world, 1.75, 0.75, 0.25), VOXEL_OCCUPIED);
    assert_int_equal(state_at(world, 0.75, 0.75, 0.75), VOXEL_FREE);
    assert_int_equal(voxel_map_count(world->voxels, VOXEL_UNKNOWN), 7);
    world_free(world);
    world = accepted(sample_map(file.data, file.size, "unknown=free", &why));
    assert_int_equal(voxel_map_count(world->voxels, VOXEL_UNKNOWN), 0);
    assert_int_equal(voxel_map_count(world->voxels, VOXEL_OCCUPIED), 1);
    world_free(world);
    for (size_t size = 0; size < file.size; size++)
        assert_null(sample_map(file.data, size, "", &why));
    bytes_clear(&file);
    file = small_octomap(19);
    assert_refused(sample_map(file.data, file.size, "", &why), FAULT_UNSUPPORTED_MAP, "", "damaged");
    bytes_clear(&file);
}

TEST(an_octomap_of_one_huge_leaf_is_refused)
{
    static const char file[] = "# Octomap OcTree binary file\nsize 2\nres 1\ndata\n\1\0";
    assert_refused(sample_map(file, sizeof file - 1, "", &why), FAULT_TOO_LARGE, "", "expand");
}

TEST(a_real_octomap_loads)
{
    const char *path = real_data_path("voxels/geb079.bt");
    if (!path)
        skip();
    struct world *world = accepted(sample_map_of_file(path, "", &why));
    assert_int_equal(voxel_map_count(world->voxels, VOXEL_OCCUPIED), 185673);
    assert_same_voxels(world, sample_stored_copy(world, &why));
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_3dmap_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_reversed_3dmap_lists_free_voxels),
        cmocka_unit_test(a_3dmap_can_be_turned_scaled_and_placed),
        cmocka_unit_test(bad_files_and_options_are_named),
        cmocka_unit_test(inline_terrain_runs_from_south_to_north),
        cmocka_unit_test(unseen_space_in_an_octomap_is_blocked_unless_freed),
        cmocka_unit_test(an_octomap_of_one_huge_leaf_is_refused),
        cmocka_unit_test(a_real_octomap_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
