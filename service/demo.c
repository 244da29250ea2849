#include "api/jobs/demo.h"

#include <string.h>

#include "api/formats/json.h"
#include "service/commands.h"

static bool provide_map(const struct api *api, const struct demo_map *map, struct fault *fault)
{
    struct world *world = map->build(fault);
    json_t *added = world ? api_add_map(api, map->id, map->name, world, fault) : NULL;
    json_decref(added);
    return added;
}

static bool add_job(const struct api *api, const char *request, struct fault *fault)
{
    _Atomic int64_t id;
    struct submission submission = {.request = json_parse(request, strlen(request), fault), .id = &id};
    bool added = submission.request && api_submit(api, &submission, fault);
    json_decref(submission.request);
    return added;
}

bool demo_add(const struct api *api, struct fault *fault)
{
    for (const struct demo_map *map = demo_maps; map->id; map++) {
        if (store_read_asset(api->store, ASSET_MAP, map->id, NULL, NULL, fault))
            continue;
        if (fault->code != FAULT_NOT_FOUND || !provide_map(api, map, fault))
            return false;
        for (const char *const *request = map->requests; *request; request++) {
            if (!add_job(api, *request, fault))
                return false;
        }
    }
    return true;
}

bool demo_add_map(const struct api *api, const char *id, struct fault *fault)
{
    for (const struct demo_map *map = demo_maps; map->id; map++) {
        if (strcmp(map->id, id) == 0)
            return provide_map(api, map, fault);
    }
    return true;
}
