/* Temporary files that need a name. Each is locked while it is open, so that those of a process that was
 * killed can be told from those in use. */
#pragma once

#include <stdbool.h>

/* As mkstemp(): the path ends with XXXXXX, which is replaced. Returns the open file, or -1 with errno set. */
int temporary_create(char *path);
/* Removes this user's unlocked files whose names match the shell pattern, each with its SQLite journal.
 * is_ours, which may be NULL, is given the open file and can spare it. */
void temporary_remove_abandoned(const char *folder, const char *pattern, bool (*is_ours)(int file));
