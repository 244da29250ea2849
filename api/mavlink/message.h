/* The MAVLink messages that Sortie uses, and their frames. The structs are the payloads as they travel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are copied, not converted");

enum {
    FRAME_SIZE_MAX = 280,
    PARAMETER_NAME_SIZE = 16,
    STATION_SYSTEM = 252, /* not 255, which ArduPilot takes for the pilot's station */
    STATION_COMPONENT = 190,
};

enum message_id {
    MESSAGE_HEARTBEAT = 0,
    MESSAGE_PING = 4,
    MESSAGE_PARAMETER_READ = 20,
    MESSAGE_PARAMETER = 22,
    MESSAGE_PARAMETER_SET = 23,
    MESSAGE_POSITION = 33,
    MESSAGE_REQUEST = 40,
    MESSAGE_SET_CURRENT = 41,
    MESSAGE_CURRENT = 42,
    MESSAGE_REQUEST_LIST = 43,
    MESSAGE_COUNT = 44,
    MESSAGE_ACK = 47,
    MESSAGE_REQUEST_INT = 51,
    MESSAGE_ITEM = 73,
    MESSAGE_COMMAND = 76,
};

struct target {
    uint8_t system, component;
};

struct __attribute__((packed)) wire_item {
    float params[4];
    int32_t lat_e7, lon_e7;
    float height_m;
    uint16_t seq, command;
    struct target target;
    uint8_t frame, current, autocontinue, list;
};

union __attribute__((packed)) wire_value {
    float real;
    int32_t integer;
};

struct message {
    enum message_id id;
    struct target sender;
    union {
        struct __attribute__((packed)) {
            uint32_t custom_mode;
            uint8_t type, autopilot, base_mode, status, version;
        } heartbeat;
        struct __attribute__((packed)) {
            uint32_t time_ms;
            int32_t lat_e7, lon_e7, amsl_mm, above_home_mm;
            int16_t velocity_cmps[3];
            uint16_t heading_cdeg;
        } position;
        struct __attribute__((packed)) {
            uint16_t number; /* a count, or a seq */
            struct target target;
            uint8_t list;
        } numbered;
        struct __attribute__((packed)) {
            struct target target;
            uint8_t list;
        } request_list;
        struct __attribute__((packed)) {
            struct target target;
            uint8_t result, list;
        } ack;
        struct __attribute__((packed)) {
            float params[7];
            uint16_t command;
            struct target target;
            uint8_t confirmation;
        } command;
        struct __attribute__((packed)) {
            int16_t index;
            struct target target;
            char name[PARAMETER_NAME_SIZE];
        } parameter_read;
        struct __attribute__((packed)) {
            union wire_value value;
            uint16_t count, index;
            char name[PARAMETER_NAME_SIZE];
            uint8_t type;
        } parameter;
        struct __attribute__((packed)) {
            union wire_value value;
            struct target target;
            char name[PARAMETER_NAME_SIZE];
            uint8_t type;
        } parameter_set;
        struct wire_item item;
        uint8_t payload[sizeof(struct wire_item)];
    };
};

/* Writes a version 2 frame from its sender, and returns its size. */
size_t message_pack(const struct message *message, uint8_t seq, uint8_t frame[FRAME_SIZE_MAX]);

/* Finds the next good frame of version 1 or 2 from *offset on, and moves *offset past it. After false, the
 * bytes from *offset on, fewer than FRAME_SIZE_MAX, may begin a frame; with is_whole there are none. */
bool message_next(const uint8_t *data, size_t size, bool is_whole, size_t *offset, struct message *message);
