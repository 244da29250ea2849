#include "api/http/outgoing.h"

#include <string.h>

#include "models/base/memory.h"

static struct shared_bytes *find_equal(const struct outgoing *outgoing, const struct bytes *bytes)
{
    struct shared_bytes *shared = LIST_FIRST(&outgoing->large);
    while (shared &&
           (shared->bytes.size != bytes->size || memcmp(shared->bytes.data, bytes->data, bytes->size) != 0))
        shared = LIST_NEXT(shared, link);
    return shared;
}

struct shared_bytes *outgoing_share(struct outgoing *outgoing, struct bytes *bytes)
{
    struct shared_bytes *shared = outgoing_is_large(bytes) ? find_equal(outgoing, bytes) : NULL;
    if (shared) {
        bytes_clear(bytes);
    } else {
        shared = NEW(struct shared_bytes, 1);
        shared->bytes = *bytes;
        *bytes = (struct bytes){0};
        if (outgoing_is_large(&shared->bytes)) {
            LIST_INSERT_HEAD(&outgoing->large, shared, link);
            outgoing->large_bytes += shared->bytes.size;
        }
    }
    shared->references++;
    return shared;
}

void outgoing_release(struct outgoing *outgoing, struct shared_bytes *shared)
{
    if (!shared || --shared->references)
        return;
    if (outgoing_is_large(&shared->bytes)) {
        LIST_REMOVE(shared, link);
        outgoing->large_bytes -= shared->bytes.size;
    }
    bytes_clear(&shared->bytes);
    free(shared);
}

bool outgoing_has_room(struct outgoing *outgoing, const struct bytes *bytes)
{
    bool has_room = !outgoing_is_large(bytes) || outgoing->large_bytes < outgoing->limit_bytes ||
                    find_equal(outgoing, bytes);
    outgoing->lacked_room |= !has_room;
    return has_room;
}

bool outgoing_overflows(const struct outgoing *outgoing)
{
    size_t largest = 0;
    for (const struct shared_bytes *shared = LIST_FIRST(&outgoing->large); shared;
         shared = LIST_NEXT(shared, link))
        largest = shared->bytes.size > largest ? shared->bytes.size : largest;
    return outgoing->large_bytes - largest > outgoing->limit_bytes;
}
