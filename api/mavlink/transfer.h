/* The mission protocol, for a worker thread that has claimed a link. Each call ends in bounded time, and
 * notices a cancel within 20 ms. */
#pragma once

#include "api/mavlink/link.h"

#define TRANSFER_PATIENCE_S 9.0 /* without progress */

enum item_list { LIST_MISSION, LIST_FENCE, LIST_RALLY };

/* Start with the first three members set and the rest zero. */
struct transfer {
    struct link *link;
    struct vehicle_report vehicle;
    const struct watch *watch;
    double progress_from, progress_to; /* the part of the job that the next call stands for */
    size_t resent;
    double round_trip_s;
    bool is_unsupported; /* the last call failed since the vehicle has no such list */
    bool is_full;        /* or no room for it */
};

bool transfer_read(struct transfer *transfer, enum item_list list, struct items *items, struct fault *fault);
/* Sends the list, reads it back and compares. For ArduPilot a mission's first item is its home. A disarmed
 * PX4 is set back to the first item. */
bool transfer_write(struct transfer *transfer, enum item_list list, const struct items *items,
                    struct fault *fault);
