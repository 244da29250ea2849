/* libuv before 1.45 knows only the first version of control groups. */
#include "service/machine.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* Reads the rest of the first line that has the prefix. */
static bool read_line(const char *path, const char *prefix, char rest[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    if (found)
        snprintf(rest, PATH_MAX, "%.*s", (int)(strcspn(line, "\n") - strlen(prefix)), line + strlen(prefix));
    return found;
}

/* A limit of 0 is none. */
static uint64_t within(uint64_t bytes, uint64_t limit)
{
    return limit && limit < bytes ? limit : bytes;
}

uint64_t group_memory_bytes(const char *mount, const char *group)
{
    uint64_t bytes = UINT64_MAX;
    for (const char *end = group + strlen(group); end; end = memrchr(group, '/', (size_t)(end - group))) {
        char path[PATH_MAX], limit[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s/memory.max", mount, (int)(end - group), group);
        if (read_line(path, "", limit))
            bytes = within(bytes, strtoull(limit, NULL, 10));
    }
    return bytes;
}

uint64_t machine_memory_bytes(void)
{
    char group[PATH_MAX] = "";
    read_line("/proc/self/cgroup", "0::", group);
    return within(within(uv_get_total_memory(), uv_get_constrained_memory()),
                  group_memory_bytes("/sys/fs/cgroup", group));
}
