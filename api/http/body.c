#include "api/http/body.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "storage/temporary.h"

#define PREFIX "sortie-upload-"

static bool disk_fault(struct fault *fault)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fault_set(fault, is_full ? FAULT_STORAGE_FULL : FAULT_UNAVAILABLE,
                     "The upload cannot be kept on disk: %s.%s", strerror(errno),
                     is_full ? " Make room and try again." : "");
}

static bool write_all(int fd, const char *data, size_t size, struct fault *fault)
{
    for (ssize_t written; size; data += written, size -= (size_t)written) {
        written = TEMP_FAILURE_RETRY(write(fd, data, size));
        if (written < 0)
            return disk_fault(fault);
    }
    return true;
}

bool body_to_file(struct body *body, const char *folder, struct fault *fault)
{
    if (body->path)
        return true;
    struct bytes path = {0};
    bytes_printf(&path, "%s/" PREFIX "XXXXXX", folder);
    body->fd = temporary_create(path.data);
    if (body->fd < 0) {
        disk_fault(fault);
        bytes_clear(&path);
        return false;
    }
    body->path = path.data;
    bool written = write_all(body->fd, body->memory.data, body->memory.size, fault);
    bytes_clear(&body->memory);
    return written;
}

bool body_add(struct body *body, const char *folder, const char *data, size_t size, struct fault *fault)
{
    body->size += size;
    if (body->path || body->size > BODY_IN_MEMORY_BYTES)
        return body_to_file(body, folder, fault) && write_all(body->fd, data, size, fault);
    bytes_add(&body->memory, data, size);
    return true;
}

const char *body_data(struct body *body, struct fault *fault)
{
    if (!body->size)
        return "";
    if (!body->path)
        return body->memory.data;
    if (!body->mapped) {
        void *mapped = mmap(NULL, body->size, PROT_READ, MAP_PRIVATE, body->fd, 0);
        if (mapped == MAP_FAILED)
            disk_fault(fault);
        else
            body->mapped = mapped;
    }
    return body->mapped;
}

void body_clear(struct body *body)
{
    if (body->mapped)
        munmap(body->mapped, body->size);
    if (body->path) {
        unlink(body->path);
        close(body->fd);
        free(body->path);
    }
    bytes_clear(&body->memory);
    *body = (struct body){0};
}

void body_remove_leftovers(const char *folder)
{
    temporary_remove_abandoned(folder, PREFIX "??????", NULL);
}
