/* Answers and events on their way to clients. Equal ones are held once, however many clients get them, and
 * the large ones are counted, so that clients that do not read cost bounded memory. For the loop's thread
 * only. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

#include "models/base/bytes.h"

enum { SMALL_OUTGOING_BYTES = 16 << 10 }; /* up to this size, one for each connection is no burden */

struct shared_bytes {
    struct bytes bytes;
    int references;
    LIST_ENTRY(shared_bytes) link;
};

/* Starts as {0} but for its limit. */
struct outgoing {
    LIST_HEAD(, shared_bytes) large;
    size_t large_bytes, limit_bytes;
    bool lacked_room; /* set by outgoing_has_room() */
};

/* Takes the bytes over, and returns one reference to them or to their equal. */
struct shared_bytes *outgoing_share(struct outgoing *outgoing, struct bytes *bytes);
void outgoing_release(struct outgoing *outgoing, struct shared_bytes *shared); /* NULL is ignored */
/* Whether sharing them would stay within the limit. The last one to fit may pass it. */
bool outgoing_has_room(struct outgoing *outgoing, const struct bytes *bytes);
/* Whether they pass the limit by more than the largest of them. */
bool outgoing_overflows(const struct outgoing *outgoing);

static inline bool outgoing_is_large(const struct bytes *bytes)
{
    return bytes->size > SMALL_OUTGOING_BYTES;
}
