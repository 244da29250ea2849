/* The routing table and the OpenAPI document describe the same API. */
#include <ctype.h>
#include <string.h>

#include "api/formats/json.h"
#include "api/formats/schema.h"
#include "api/http/metrics.h"
#include "tests/support/testing.h"

static const json_t *described(const struct operation *operation)
{
    char method[8] = "";
    for (int i = 0; operation->method[i]; i++)
        method[i] = (char)tolower(operation->method[i]);
    return json_object_get(json_object_get(json_object_get(openapi_document(), "paths"), operation->path),
                           method);
}

TEST(every_row_is_described_as_it_behaves)
{
    for (const struct operation *operation = operations; operation->id; operation++) {
        const json_t *description = described(operation);
        if (!json_text_is(description, "operationId", operation->id))
            fail_msg("%s %s is not described as %s", operation->method, operation->path, operation->id);
        assert_int_equal(json_object_get(description, "requestBody") != NULL, operation->body != BODY_NONE);
        const json_t *security = json_object_get(description, "security");
        assert_int_equal(security && !json_array_size(security), operation->is_public);
    }
}

TEST(everything_described_has_a_row)
{
    size_t rows = 0, descriptions = 0;
    while (operations[rows].id)
        rows++;
    const char *path;
    json_t *methods;
    json_object_foreach (json_object_get(openapi_document(), "paths"), path, methods)
        descriptions += json_object_size(methods);
    assert_int_equal(descriptions, rows);
    assert_true(rows + 2 <= MOST_OPERATIONS);
}

TEST(paths_match_whole_and_only_with_plain_ids)
{
    char id[CALL_ID_SIZE];
    struct bytes allowed = {0};
    struct fault fault;
    assert_string_equal(operation_find("HEAD", "/v1/routes/a.0/export", id, &allowed, &fault)->id,
                        "exportRoute");
    assert_string_equal(id, "a.0");
    const char *wrong[] = {"",
                           "v1/jobs",
                           "/v1/jobs/",
                           "/v1/jobs//cancel",
                           "/v1/maps/a\"b",
                           "/v1/maps/{id}",
                           "/v1/maps/012345678901234567890123456789012345678901234567"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_null(operation_find("GET", wrong[i], id, &allowed, &fault));
        assert_int_equal(fault.code, FAULT_NOT_FOUND);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_is_described_as_it_behaves),
                                       cmocka_unit_test(everything_described_has_a_row),
                                       cmocka_unit_test(paths_match_whole_and_only_with_plain_ids)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
