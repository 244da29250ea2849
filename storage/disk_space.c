/* Keeps deletion possible when SQLite's disk is full, although a deletion must itself write to the log.
 *
 * - A transaction that adds pages commits only once the database file has room for them. So a checkpoint
 * never needs more space, and can always empty the log.
 * - A reserve file holds back a few megabytes. It is given up only to delete, or to open the store, and the
 *   database does not grow again until the reserve is whole. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "storage/internal.h"

enum {
    MOST_RESERVE_BYTES = 8 << 20, /* the log of deleting a map of 2 GB takes about 5 MB */
    HEADROOM_BYTES = 64 << 10,    /* in the database file, since a deletion adds to the search index */
    FEWEST_PAGES_MOVED = 8,
    MOST_PAGES_MOVED = 4096,
};

/* False if the disk has no room. */
static bool fill_reserve(const struct store *store, off_t bytes)
{
    struct stat file;
    if (fstat(store->reserve_fd, &file) != 0 || file.st_size >= bytes)
        return true;
    int error = posix_fallocate(store->reserve_fd, 0, bytes);
    if (error && ftruncate(store->reserve_fd, file.st_size) != 0) /* it may have taken all that was left */
        return false;
    return error != ENOSPC && error != EDQUOT;
}

void space_open_reserve(struct store *store, bool create)
{
    struct bytes path = {0};
    bytes_printf(&path, "%s/reserve", store->settings.folder);
    store->reserve_fd = open(path.data, O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0600);
    bytes_clear(&path);
    struct statvfs disk;
    off_t eighth = fstatvfs(store->reserve_fd, &disk) == 0 ? (off_t)(disk.f_blocks * disk.f_frsize / 8) : 0;
    store->reserve_bytes = eighth < MOST_RESERVE_BYTES ? eighth : MOST_RESERVE_BYTES;
}

bool space_release_reserve(const struct store *store)
{
    return ftruncate(store->reserve_fd, 0) == 0;
}

void space_restore_reserve(const struct store *store)
{
    /* The last quarter is left for the log, until the database next grows. */
    fill_reserve(store, store->reserve_bytes / 4 * 3);
}

static int64_t read_pragma(struct sql *db, const char *statement)
{
    SQL(db, statement);
    return sql_scalar(db);
}

int64_t space_page_count(struct sql *db)
{
    return read_pragma(db, "PRAGMA page_count");
}

void space_allocate(const struct store *store, struct sql *db, int64_t pages_before, bool frees_space)
{
    int64_t pages = space_page_count(db);
    if (pages <= pages_before)
        return;
    int64_t bytes = pages * read_pragma(db, "PRAGMA page_size");
    if (!frees_space) /* in steps, so that most commits allocate nothing */
        bytes = (bytes / HEADROOM_BYTES + 2) * HEADROOM_BYTES;
    if (!(frees_space || fill_reserve(store, store->reserve_bytes)) || !sqlite_allocate(db, bytes))
        sql_refuse(db, FAULT_STORAGE_FULL, SQLITE_FULL_DETAIL);
}

static int64_t pages_left_on_disk(const struct store *store, struct sql *db)
{
    struct statvfs disk;
    int64_t page_bytes = read_pragma(db, "PRAGMA page_size");
    return page_bytes && statvfs(store->settings.folder, &disk) == 0
               ? (int64_t)(disk.f_bavail * disk.f_frsize) / page_bytes
               : INT64_MAX;
}

/* Shrinking moves pages through the log, so each step is as large as the disk allows. */
static void shrink(const struct store *store, struct sql *db)
{
    for (int64_t before = INT64_MAX, pages; (pages = space_page_count(db)) < before && pages;
         before = pages) {
        int64_t step = pages_left_on_disk(store, db) / 4;
        step = step < FEWEST_PAGES_MOVED ? FEWEST_PAGES_MOVED
               : step > MOST_PAGES_MOVED ? MOST_PAGES_MOVED
                                         : step;
        struct bytes statement = {0};
        bytes_printf(&statement, "PRAGMA incremental_vacuum(%d)", (int)step);
        db->driver->begin(db);
        sql_script(db, statement.data);
        db->driver->end(db);
        bytes_clear(&statement);
        sqlite_empty_log(db);
    }
}

void space_finish_deletion(const struct store *store, struct sql *db)
{
    int64_t unused_pages = read_pragma(db, "PRAGMA freelist_count"),
            pages_left = pages_left_on_disk(store, db);
    if (pages_left < MOST_PAGES_MOVED)
        space_release_reserve(store);
    if (pages_left < MOST_PAGES_MOVED || pages_left < unused_pages)
        shrink(store, db);
    struct fault unused; /* the pages that stay in the file are used again */
    sql_finish(db, &unused);
    space_restore_reserve(store);
}
