#include "storage/temporary.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only the first byte, since SQLite locks others. */
static bool lock(int file, int command)
{
    return fcntl(file, command, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
}

int temporary_create(char *path)
{
    for (;;) {
        memset(path + strlen(path) - 6, 'X', 6);
        int file = mkostemp(path, O_CLOEXEC);
        struct stat status;
        /* Until it is locked, another process may take it for abandoned. */
        if (file < 0 || !lock(file, F_OFD_SETLKW) || fstat(file, &status) != 0 || status.st_nlink)
            return file;
        close(file);
    }
}

static void remove_if_abandoned(int folder, const char *name, bool (*is_ours)(int file))
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != geteuid())
        return;
    int file = openat(folder, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    if (lock(file, F_OFD_SETLK) && (!is_ours || is_ours(file))) {
        static const char *const suffixes[] = {"-journal", "-wal", "-shm", "", NULL};
        for (const char *const *suffix = suffixes; *suffix; suffix++) {
            char whole[NAME_MAX + sizeof "-journal"];
            snprintf(whole, sizeof whole, "%s%s", name, *suffix);
            unlinkat(folder, whole, 0);
        }
    }
    close(file);
}

void temporary_remove_abandoned(const char *folder, const char *pattern, bool (*is_ours)(int file))
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            remove_if_abandoned(dirfd(listing), entry->d_name, is_ours);
    }
    closedir(listing);
}
