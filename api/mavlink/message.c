#include "api/mavlink/message.h"

#include <string.h>

#include "models/base/memory.h"

enum { MARKER_V1 = 0xFE, MARKER_V2 = 0xFD, HEADER_V1 = 6, HEADER_V2 = 10, CRC_SIZE = 2 };
enum { FLAG_SIGNED = 1, SIGNATURE_SIZE = 13 };

/* size leaves out trailing extensions that Sortie has no use for. */
static const struct layout {
    enum message_id id;
    uint8_t crc_extra, size;
} layouts[] = {
    {MESSAGE_HEARTBEAT, 50, 9},        {MESSAGE_POSITION, 104, 28},
    {MESSAGE_REQUEST, 230, 5},         {MESSAGE_REQUEST_LIST, 132, 3},
    {MESSAGE_COUNT, 221, 5},           {MESSAGE_ACK, 153, 4},
    {MESSAGE_REQUEST_INT, 196, 5},     {MESSAGE_ITEM, 38, 38},
    {MESSAGE_COMMAND, 152, 33},        {MESSAGE_PING, 237, 14},
    {MESSAGE_PARAMETER_READ, 214, 20}, {MESSAGE_PARAMETER, 220, 25},
    {MESSAGE_PARAMETER_SET, 168, 23},  {MESSAGE_SET_CURRENT, 28, 4},
    {MESSAGE_CURRENT, 28, 2},
};

static const struct layout *layout_of(uint32_t id)
{
    for (size_t i = 0; i < COUNT(layouts); i++)
        if (layouts[i].id == id)
            return &layouts[i];
    return NULL;
}

/* CRC-16/MCRF4XX of all that lies between the marker and the checksum, and then of the layout's own byte. */
static uint16_t checksum(const uint8_t *frame, size_t end, const struct layout *layout)
{
    uint16_t crc = 0xFFFF;
    for (size_t i = 1; i <= end; i++) {
        crc ^= i < end ? frame[i] : layout->crc_extra;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? (crc >> 1) ^ 0x8408 : crc >> 1;
    }
    return crc;
}

size_t message_pack(const struct message *message, uint8_t seq, uint8_t frame[FRAME_SIZE_MAX])
{
    const struct layout *layout = layout_of(message->id);
    uint8_t size = layout->size;
    while (size > 1 && message->payload[size - 1] == 0)
        size--;
    uint8_t header[HEADER_V2] = {
        MARKER_V2, size, 0, 0, seq, message->sender.system, message->sender.component, message->id};
    memcpy(frame, header, HEADER_V2);
    memcpy(frame + HEADER_V2, message->payload, size);
    uint16_t crc = checksum(frame, HEADER_V2 + size, layout);
    memcpy(frame + HEADER_V2 + size, &crc, CRC_SIZE);
    return HEADER_V2 + size + CRC_SIZE;
}

static bool is_marker(uint8_t byte)
{
    return byte == MARKER_V1 || byte == MARKER_V2;
}

enum reading { READ_MESSAGE, READ_OTHER, READ_NOISE, READ_UNFINISHED };

static enum reading read_frame(const uint8_t *frame, size_t available, size_t *size, struct message *message)
{
    if (!is_marker(frame[0]))
        return READ_NOISE;
    if (available < HEADER_V1 + CRC_SIZE)
        return READ_UNFINISHED;
    bool is_v2 = frame[0] == MARKER_V2;
    size_t header = is_v2 ? HEADER_V2 : HEADER_V1, length = frame[1];
    uint8_t flags = is_v2 ? frame[2] : 0;
    if (flags & ~FLAG_SIGNED)
        return READ_NOISE;
    *size = header + length + CRC_SIZE + (flags ? SIGNATURE_SIZE : 0);
    if (*size > available)
        return READ_UNFINISHED;

    const uint8_t *ids = frame + (is_v2 ? 5 : 3);
    const struct layout *layout = layout_of(is_v2 ? ids[2] | ids[3] << 8 | ids[4] << 16 : ids[2]);
    if (!layout) /* Its checksum cannot be tested, so its length is believed only if a frame could follow. */
        return *size == available || is_marker(frame[*size]) ? READ_OTHER : READ_NOISE;
    const uint8_t *crc = frame + header + length;
    if (checksum(frame, header + length, layout) != (crc[0] | crc[1] << 8))
        return READ_NOISE;
    memset(message, 0, sizeof *message);
    message->id = layout->id;
    message->sender = (struct target){ids[0], ids[1]};
    memcpy(message->payload, frame + header, length < layout->size ? length : layout->size);
    return READ_MESSAGE;
}

bool message_next(const uint8_t *data, size_t size, bool is_whole, size_t *offset, struct message *message)
{
    while (*offset < size) {
        size_t frame_size = 0;
        enum reading reading = read_frame(data + *offset, size - *offset, &frame_size, message);
        if (reading == READ_UNFINISHED && !is_whole)
            return false;
        *offset += reading == READ_MESSAGE || reading == READ_OTHER ? frame_size : 1;
        if (reading == READ_MESSAGE)
            return true;
    }
    return false;
}
