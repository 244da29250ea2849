/* All lanes write into one ring of slots. A step waits in its lane until its return is complete, and then
 * names the slot of the observation that follows it. That slot is younger, so it is overwritten later. */
#include "models/learning/replay.h"

#include <string.h>

#include "models/base/memory.h"

struct slot {
    bool is_ready;
    uint32_t next;
    float reward, discount;
};

struct replay_stream {
    uint64_t *waiting; /* serial numbers of slots, oldest first */
    int count;
};

struct replay {
    struct replay_shape shape;
    size_t action_offset, record_bytes, ready_count;
    uint64_t written;
    struct slot *slots;
    char *records;
    struct replay_stream *lanes;
};

static size_t aligned(size_t bytes)
{
    return (bytes + sizeof(float) - 1) / sizeof(float) * sizeof(float);
}

size_t replay_bytes(const struct replay_shape *shape)
{
    return shape->capacity *
           (aligned(shape->observation_bytes) + aligned(shape->action_bytes) + sizeof(struct slot));
}

struct replay *replay_new(const struct replay_shape *shape)
{
    struct replay *replay = NEW(struct replay, 1);
    replay->shape = *shape;
    replay->action_offset = aligned(shape->observation_bytes);
    replay->record_bytes = replay->action_offset + aligned(shape->action_bytes);
    replay->slots = NEW(struct slot, shape->capacity);
    replay->records = memory_zeroed(shape->capacity, replay->record_bytes);
    replay->lanes = NEW(struct replay_stream, shape->lanes);
    for (int lane = 0; lane < shape->lanes; lane++)
        replay->lanes[lane].waiting = NEW(uint64_t, shape->return_steps);
    return replay;
}

void replay_free(struct replay *replay)
{
    if (!replay)
        return;
    for (int lane = 0; lane < replay->shape.lanes; lane++)
        free(replay->lanes[lane].waiting);
    free(replay->lanes);
    free(replay->slots);
    free(replay->records);
    free(replay);
}

static char *record_at(const struct replay *replay, size_t slot)
{
    return replay->records + slot * replay->record_bytes;
}

static uint32_t store(struct replay *replay, const void *observation)
{
    uint32_t slot = (uint32_t)(replay->written++ % replay->shape.capacity);
    replay->ready_count -= replay->slots[slot].is_ready;
    replay->slots[slot] = (struct slot){.discount = 1};
    memcpy(record_at(replay, slot), observation, replay->shape.observation_bytes);
    return slot;
}

/* NULL if the ring has come round while the lane stood still. */
static struct slot *waiting_slot(const struct replay *replay, const struct replay_stream *lane, int index)
{
    uint64_t serial = lane->waiting[index];
    if (replay->written - serial > replay->shape.capacity)
        return NULL;
    return &replay->slots[serial % replay->shape.capacity];
}

static void complete_oldest(struct replay *replay, struct replay_stream *lane, uint32_t next,
                            bool is_terminal)
{
    struct slot *slot = waiting_slot(replay, lane, 0);
    if (slot) {
        *slot = (struct slot){true, next, slot->reward, is_terminal ? 0 : slot->discount};
        replay->ready_count++;
    }
    memmove(lane->waiting, lane->waiting + 1, --lane->count * sizeof *lane->waiting);
}

void replay_add(struct replay *replay, int lane_index, const void *observation, const void *action,
                float reward)
{
    struct replay_stream *lane = &replay->lanes[lane_index];
    uint32_t stored = store(replay, observation);
    memcpy(record_at(replay, stored) + replay->action_offset, action, replay->shape.action_bytes);
    if (lane->count == replay->shape.return_steps)
        complete_oldest(replay, lane, stored, false);
    lane->waiting[lane->count++] = replay->written - 1;
    for (int i = 0; i < lane->count; i++) {
        struct slot *slot = waiting_slot(replay, lane, i);
        if (slot) {
            slot->reward += slot->discount * reward;
            slot->discount *= replay->shape.discount;
        }
    }
}

void replay_end(struct replay *replay, int lane_index, const void *last)
{
    struct replay_stream *lane = &replay->lanes[lane_index];
    if (!lane->count)
        return;
    uint32_t next =
        last ? store(replay, last) : (uint32_t)(lane->waiting[lane->count - 1] % replay->shape.capacity);
    while (lane->count)
        complete_oldest(replay, lane, next, !last);
}

size_t replay_count(const struct replay *replay)
{
    return replay->ready_count;
}

void replay_draw(const struct replay *replay, struct rng *rng, struct transition *batch, int count)
{
    size_t filled = replay->written < replay->shape.capacity ? replay->written : replay->shape.capacity;
    for (int drawn = 0; drawn < count;) {
        uint32_t index = rng_below(rng, (uint32_t)filled);
        const struct slot *slot = &replay->slots[index];
        if (!slot->is_ready)
            continue;
        const char *record = record_at(replay, index), *next = record_at(replay, slot->next);
        __builtin_prefetch(record);
        __builtin_prefetch(next);
        batch[drawn++] =
            (struct transition){record, record + replay->action_offset, next, slot->reward, slot->discount};
    }
}
