/* A named connection to one vehicle. Its socket or port lives on a libuv loop, where it sends heartbeats,
 * reconnects and keeps the vehicle's last state. Workers talk through it with api/mavlink/transfer.h. */
#pragma once

#include <jansson.h>
#include <uv.h>

#include "models/base/fault.h"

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
