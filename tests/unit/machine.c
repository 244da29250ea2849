#include "tests/support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "models/base/memory.h"
#include "service/machine.h"

TEST(a_group_has_the_least_limit_on_its_way_up)
{
    static const char *const groups[] = {"", "/a", "/a/b"}, *const limits[] = {"3000", "2000", "max"};
    char mount[] = "/tmp/sortie-XXXXXX", folders[COUNT(groups)][64], files[COUNT(groups)][80];
    assert_non_null(mkdtemp(mount));
    assert_true(group_memory_bytes(mount, "/a/b") == UINT64_MAX);
    for (size_t i = 0; i < COUNT(groups); i++) {
        snprintf(folders[i], sizeof folders[i], "%s%s", mount, groups[i]);
        snprintf(files[i], sizeof files[i], "%s%s/memory.max", mount, groups[i]);
        mkdir(folders[i], 0700);
        FILE *file = fopen(files[i], "w");
        fprintf(file, "%s\n", limits[i]);
        fclose(file);
    }
    assert_int_equal(group_memory_bytes(mount, "/a/b"), 2000);
    assert_int_equal(group_memory_bytes(mount, "/"), 3000);
    for (size_t i = COUNT(groups); i-- > 0;) {
        remove(files[i]);
        remove(folders[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_group_has_the_least_limit_on_its_way_up)};
    return cmocka_run_group_tests_name("machine", tests, NULL, NULL);
}
