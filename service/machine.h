#pragma once

#include <stdint.h>

/* The machine's memory, or the limit of the container or unit that this process is in. */
uint64_t machine_memory_bytes(void);
/* The least memory.max of a version 2 control group and those above it; UINT64_MAX if none has one. */
uint64_t group_memory_bytes(const char *mount, const char *group);
