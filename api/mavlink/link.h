/* A named connection to one vehicle. Its socket or port lives on a libuv loop, where it
 * reconnects and keeps the vehicle's last state. Workers talk through it with api/mavlink/transfer.h. */
#pragma once

#include <jansson.h>
#include <uv.h>

#include "api/mavlink/message.h"
#include "models/autopilot/preflight.h"
#include "models/base/watch.h"

struct link;

/* option is NAME=udp:HOST:PORT, NAME=udpin:HOST:PORT, NAME=tcp:HOST:PORT or NAME=serial:DEVICE[:BAUD].
 * Fails on a bad option, an unknown host or a udpin port that is taken. A vehicle or a serial device that is
 * not there yet is no failure: the link keeps trying. Call it on the loop's thread, or before the loop runs.
 * The process must ignore SIGPIPE. */
struct link *link_open(uv_loop_t *loop, const char *option, struct fault *fault);
/* On the loop's thread, once no other thread uses the link. It is freed as the loop goes on. */
void link_close(struct link *link);

/* Any thread may call these, and they do not wait. */
const char *link_name(const struct link *link);
json_t *link_describe(struct link *link); /* the schema Link */

/* What the vehicle last said of itself. Times are on clock_seconds(), and 0 for never. */
struct vehicle_report {
    struct target id;
    struct vehicle_status status;
    bool is_connected; /* lately */
    bool has_company;  /* a second vehicle speaks on the link */
    double above_home_m, heading_deg;
    double heartbeat_s, position_s;
    int port_error; /* an errno, or 0 */
};

struct vehicle_report link_report(struct link *link);

/* For a worker thread, which has the link to itself from claim to release. Claiming waits for its turn, then
 * a few seconds for a heartbeat, and with wants_position for a position too, which may not come. */
bool link_claim(struct link *link, bool wants_position, const struct watch *watch, struct fault *fault);
void link_release(struct link *link);
void link_send(struct link *link, const struct message *message);
/* The vehicle's next message, but for heartbeats and positions. False at until_s, or after 20 ms, whichever
 * is sooner. */
bool link_receive(struct link *link, double until_s, struct message *message);
