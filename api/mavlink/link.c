/* The loop reads the port, opens and closes it, and ticks once a second. A worker writes to the port itself,
 * since a write never waits, and takes its answers from a small inbox. One mutex guards all that is
 * shared. */
#include "api/mavlink/link.h"

#include <errno.h>
#include <string.h>

#include "api/formats/json.h"
#include "api/mavlink/port.h"
#include "models/base/memory.h"

#define SILENCE_S 5.0    /* after which a vehicle counts as lost */
#define RECONNECT_S 10.0 /* of silence, after which a stream is opened anew */
#define WAIT_STEP_S 0.02

enum { INBOX_SIZE = 64, NAME_SIZE = 65 };
enum {
    TYPE_COMPUTER = 18,
    NOT_AN_AUTOPILOT = 8,
    STATUS_ACTIVE = 4,
    MODE_ARMED = 0x80,
    SET_MESSAGE_INTERVAL = 511
};

struct link {
    char name[NAME_SIZE];
    uv_timer_t tick;
    uv_poll_t *poll; /* while the port is open */
    double opened_s;
    uint8_t input[4096];
    size_t input_size;

    uv_mutex_t mutex;
    uv_cond_t changed;
    struct port port;
    uint8_t seq;
    struct vehicle_report vehicle;
    double company_s;
    bool is_claimed;
    struct message inbox[INBOX_SIZE];
    size_t received, taken;
};

static bool is_recent(double time_s)
{
    return time_s > 0 && clock_seconds() - time_s < SILENCE_S;
}

static void send_locked(struct link *link, const struct message *message)
{
    uint8_t frame[FRAME_SIZE_MAX];
    struct message sent = *message;
    sent.sender = (struct target){STATION_SYSTEM, STATION_COMPONENT};
    port_write(&link->port, frame, message_pack(&sent, link->seq++, frame));
}

/* A heartbeat as a ground station would hide the loss of the pilot's from the failsafe, and its end could set
 * that off. So there is one only during a transfer, and as a computer. A UDP peer learns from pings where to
 * send. ArduPilot streams no position until it is asked: that is the only command that Sortie ever sends. */
static void greet_locked(struct link *link)
{
    if (link->is_claimed)
        send_locked(
            link, &(struct message){.id = MESSAGE_HEARTBEAT,
                                    .heartbeat = {0, TYPE_COMPUTER, NOT_AN_AUTOPILOT, 0, STATUS_ACTIVE, 3}});
    else if (link->port.transport == TRANSPORT_UDP)
        send_locked(link, &(struct message){.id = MESSAGE_PING});
    if (is_recent(link->vehicle.heartbeat_s) && clock_seconds() - link->vehicle.position_s > 2)
        send_locked(link,
                    &(struct message){
                        .id = MESSAGE_COMMAND,
                        .command = {{MESSAGE_POSITION, 500000}, SET_MESSAGE_INTERVAL, link->vehicle.id}});
}

static bool is_from_vehicle(const struct link *link, const struct message *message)
{
    return link->vehicle.heartbeat_s > 0 && message->sender.system == link->vehicle.id.system &&
           message->sender.component == link->vehicle.id.component;
}

static void take_heartbeat(struct link *link, const struct message *message)
{
    struct vehicle_report *vehicle = &link->vehicle;
    bool was_connected = is_recent(vehicle->heartbeat_s);
    if (!is_from_vehicle(link, message)) {
        if (was_connected || link->is_claimed) {
            if (message->sender.system != vehicle->id.system)
                link->company_s = clock_seconds();
            return;
        }
        *vehicle = (struct vehicle_report){.id = message->sender};
    }
    vehicle->status.autopilot = autopilot_of_code(message->heartbeat.autopilot);
    vehicle->status.is_armed = message->heartbeat.base_mode & MODE_ARMED;
    vehicle->status.type = message->heartbeat.type;
    vehicle->heartbeat_s = clock_seconds();
    if (link->port.transport == TRANSPORT_UDPIN)
        link->port.peer = link->port.from;
    if (!was_connected)
        greet_locked(link);
}

static void take_position(struct vehicle_report *vehicle, const struct message *message)
{
    if (message->position.lat_e7 == 0 && message->position.lon_e7 == 0) /* no fix yet */
        return;
    vehicle->status.place = (struct geodetic){message->position.lat_e7 / 1e7, message->position.lon_e7 / 1e7};
    vehicle->status.amsl_m = message->position.amsl_mm / 1e3;
    vehicle->above_home_m = message->position.above_home_mm / 1e3;
    vehicle->heading_deg =
        message->position.heading_cdeg < 36000 ? message->position.heading_cdeg / 1e2 : NAN;
    vehicle->position_s = clock_seconds();
}

static void take_message(struct link *link, const struct message *message)
{
    if (message->id == MESSAGE_HEARTBEAT) {
        if (message->heartbeat.autopilot != NOT_AN_AUTOPILOT)
            take_heartbeat(link, message);
    } else if (is_from_vehicle(link, message)) {
        if (message->id == MESSAGE_POSITION)
            take_position(&link->vehicle, message);
        else if (link->is_claimed && link->received - link->taken < INBOX_SIZE)
            link->inbox[link->received++ % INBOX_SIZE] = *message;
    }
}

static void free_poll(uv_handle_t *poll)
{
    free(poll);
}

static void disconnect_locked(struct link *link, int error)
{
    if (link->poll)
        uv_close((uv_handle_t *)link->poll, free_poll);
    link->poll = NULL;
    link->input_size = 0;
    link->vehicle.port_error = error;
    port_close(&link->port);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct link *link = poll->data;
    uv_mutex_lock(&link->mutex);
    ssize_t got =
        port_read(&link->port, link->input + link->input_size, sizeof link->input - link->input_size);
    if (got < 0 || status < 0) {
        disconnect_locked(link, got < 0 ? errno : ECONNRESET);
    } else {
        size_t size = link->input_size + (size_t)got, offset = 0;
        struct message message;
        link->vehicle.port_error = 0;
        while (message_next(link->input, size, !port_is_stream(&link->port), &offset, &message))
            take_message(link, &message);
        link->input_size = size - offset;
        memmove(link->input, link->input + offset, link->input_size);
    }
    uv_mutex_unlock(&link->mutex);
    uv_cond_broadcast(&link->changed);
}

static bool connect_locked(struct link *link, uv_loop_t *loop)
{
    if (!port_open(&link->port)) {
        link->vehicle.port_error = errno;
        return false;
    }
    uv_poll_t *poll = NEW(uv_poll_t, 1);
    int status = uv_poll_init(loop, poll, link->port.descriptor);
    if (status < 0) {
        free(poll);
        disconnect_locked(link, -status);
        return false;
    }
    poll->data = link;
    link->poll = poll;
    link->opened_s = clock_seconds();
    uv_poll_start(poll, UV_READABLE, on_readable);
    return true;
}

static void on_tick(uv_timer_t *tick)
{
    struct link *link = tick->data;
    uv_mutex_lock(&link->mutex);
    /* A peer that lost power closes nothing. */
    if (link->poll && link->port.transport == TRANSPORT_TCP &&
        clock_seconds() - greater(link->opened_s, link->vehicle.heartbeat_s) > RECONNECT_S)
        disconnect_locked(link, ETIMEDOUT);
    if (link->poll)
        greet_locked(link);
    else
        connect_locked(link, tick->loop);
    uv_mutex_unlock(&link->mutex);
}

static bool parse_option(const char *option, struct link *link, struct fault *fault)
{
    size_t size = strspn(option, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    if (size == 0 || size >= NAME_SIZE || option[size] != '=')
        return fault_set(fault, FAULT_INVALID_REQUEST,
                         "A link begins with a name of up to 64 letters, digits, '-', '_' or '.', as in "
                         "drone=udpin:127.0.0.1:14550, not \"%.200s\".",
                         option);
    memcpy(link->name, option, size);
    return port_parse(option + size + 1, &link->port, fault);
}

struct link *link_open(uv_loop_t *loop, const char *option, struct fault *fault)
{
    struct link *link = NEW(struct link, 1);
    bool ok = parse_option(option, link, fault);
    if (ok && !connect_locked(link, loop) && !port_is_stream(&link->port))
        ok = fault_set(fault, FAULT_INVALID_REQUEST, "The link %.300s cannot be opened: %s.", option,
                       uv_strerror(-link->vehicle.port_error));
    if (!ok) {
        free(link);
        return NULL;
    }
    uv_mutex_init(&link->mutex);
    uv_cond_init(&link->changed);
    uv_timer_init(loop, &link->tick);
    link->tick.data = link;
    uv_timer_start(&link->tick, on_tick, 0, 1000);
    return link;
}

static void free_link(uv_handle_t *tick)
{
    struct link *link = tick->data;
    uv_cond_destroy(&link->changed);
    uv_mutex_destroy(&link->mutex);
    free(link);
}

void link_close(struct link *link)
{
    disconnect_locked(link, 0);
    uv_close((uv_handle_t *)&link->tick, free_link);
}

const char *link_name(const struct link *link)
{
    return link->name;
}

static struct vehicle_report report_locked(const struct link *link)
{
    struct vehicle_report report = link->vehicle;
    report.is_connected = is_recent(report.heartbeat_s) && !report.port_error;
    report.status.has_position = is_recent(report.position_s);
    report.has_company = is_recent(link->company_s);
    return report;
}

struct vehicle_report link_report(struct link *link)
{
    uv_mutex_lock(&link->mutex);
    struct vehicle_report report = report_locked(link);
    uv_mutex_unlock(&link->mutex);
    return report;
}

static json_t *describe_position(const struct vehicle_report *report)
{
    if (report->position_s == 0)
        return json_null();
    return json_pack("{sfsfsfsfsoso}", "lat", report->status.place.lat_deg, "lon",
                     report->status.place.lon_deg, "amsl", report->status.amsl_m, "above_home",
                     report->above_home_m, "heading", json_of_number(report->heading_deg), "age",
                     json_of_rounded(clock_seconds() - report->position_s, 2));
}

json_t *link_describe(struct link *link)
{
    uv_mutex_lock(&link->mutex);
    struct vehicle_report report = report_locked(link);
    const char *live_state = link->is_claimed ? "busy" : "connected";
    uv_mutex_unlock(&link->mutex);
    bool was_heard = report.heartbeat_s > 0;
    const char *silent_state = was_heard ? "lost" : "waiting";
    return json_pack("{ss ss ss ss? ss? so so so so}", "name", link->name, "transport",
                     port_transport_name(&link->port), "state",
                     report.is_connected ? live_state : silent_state, "error",
                     report.port_error ? uv_strerror(-report.port_error) : NULL, "autopilot",
                     was_heard ? autopilot_traits(report.status.autopilot)->name : NULL, "system",
                     was_heard ? json_integer(report.id.system) : json_null(), "armed",
                     was_heard ? json_boolean(report.status.is_armed) : json_null(), "heartbeat_age",
                     json_of_rounded(was_heard ? clock_seconds() - report.heartbeat_s : NAN, 2), "position",
                     describe_position(&report));
}

static void wait_locked(struct link *link, double until_s)
{
    double wait_s = clamp(until_s - clock_seconds(), 0, WAIT_STEP_S);
    uv_cond_timedwait(&link->changed, &link->mutex, (uint64_t)(wait_s * 1e9));
}

static bool await_vehicle_locked(struct link *link, bool wants_position, const struct watch *watch,
                                 struct fault *fault)
{
    double until_s = clock_seconds() + SILENCE_S;
    struct vehicle_report report = report_locked(link);
    while (!(report.is_connected && (report.status.has_position || !wants_position)) &&
           clock_seconds() < until_s) {
        if (!watch_check(watch, fault))
            return false;
        wait_locked(link, until_s);
        report = report_locked(link);
    }
    if (!report.is_connected)
        return fault_set(
            fault, FAULT_LINK_FAILED,
            "No vehicle answered on the link \"%s\" in %g s: %s. Check its power, the radio, and "
            "the link's address or baud rate.",
            link->name, SILENCE_S, report.port_error ? uv_strerror(-report.port_error) : "no heartbeat came");
    if (report.has_company)
        return fault_set(fault, FAULT_LINK_FAILED,
                         "More than one vehicle speaks on the link \"%s\". Give each a link of its own.",
                         link->name);
    return true;
}

bool link_claim(struct link *link, bool wants_position, const struct watch *watch, struct fault *fault)
{
    bool ok = true;
    uv_mutex_lock(&link->mutex);
    do {
        while (link->is_claimed && (ok = watch_check(watch, fault)))
            wait_locked(link, INFINITY);
        ok = ok && await_vehicle_locked(link, wants_position, watch, fault);
    } while (ok && link->is_claimed); /* Another worker may have come first during the wait. */
    if (ok) {
        link->is_claimed = true;
        link->received = link->taken = 0;
        greet_locked(link);
    }
    uv_mutex_unlock(&link->mutex);
    return ok;
}

void link_release(struct link *link)
{
    uv_mutex_lock(&link->mutex);
    link->is_claimed = false;
    uv_mutex_unlock(&link->mutex);
    uv_cond_broadcast(&link->changed);
}

void link_send(struct link *link, const struct message *message)
{
    uv_mutex_lock(&link->mutex);
    send_locked(link, message);
    uv_mutex_unlock(&link->mutex);
}

bool link_receive(struct link *link, double until_s, struct message *message)
{
    uv_mutex_lock(&link->mutex);
    if (link->taken == link->received)
        wait_locked(link, until_s);
    bool has_message = link->taken < link->received;
    if (has_message)
        *message = link->inbox[link->taken++ % INBOX_SIZE];
    uv_mutex_unlock(&link->mutex);
    return has_message;
}
