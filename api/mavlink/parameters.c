/* A vehicle does not answer for a parameter that it lacks, which looks just like a lost packet. So each round
 * of requests ends with one for a parameter that it is known to have, and counts only if that is answered. */
#include "api/mavlink/parameters.h"

#include <string.h>

#define FIRST_ANSWER_S 3.0
#define LEAST_ROUND_S 0.1

enum { ROUND_SIZE = 8, ROUNDS_UNANSWERED = 12, WRITE_ATTEMPTS = 10 };
enum { TYPE_INT32 = 6 };

/* PX4 puts the bits of an integer where the float goes. ArduPilot converts it. */
static bool travels_as_integer(const struct transfer *transfer, uint8_t type)
{
    return type == TYPE_INT32 && transfer->vehicle.status.autopilot == AUTOPILOT_PX4;
}

static void copy_name(char to[PARAMETER_NAME_SIZE], const char *name)
{
    memcpy(to, name, strnlen(name, PARAMETER_NAME_SIZE));
}

static void ask_for(const struct transfer *transfer, const char *name)
{
    struct message request = {.id = MESSAGE_PARAMETER_READ, .parameter_read = {-1, transfer->vehicle.id}};
    copy_name(request.parameter_read.name, name);
    link_send(transfer->link, &request);
}

/* Returns its name, if it is among the names. */
static const char *take_value(const struct transfer *transfer, const struct message *message,
                              const struct settings *names, struct vehicle_parameters *held)
{
    for (size_t i = 0; message->id == MESSAGE_PARAMETER && i < names->count; i++) {
        const char *name = names->items[i].name;
        if (strncmp(name, message->parameter.name, PARAMETER_NAME_SIZE) != 0)
            continue;
        union wire_value wire = message->parameter.value;
        double value =
            travels_as_integer(transfer, message->parameter.type) ? (double)wire.integer : wire.real;
        if (!isfinite(value))
            return NULL;
        settings_put(&held->values, (struct setting){name, value});
        held->types[settings_index(&held->values, name)] = message->parameter.type;
        return name;
    }
    return NULL;
}

/* Whether the parameter that was asked for last was answered in time. */
static bool await_value(const struct transfer *transfer, const char *last, const struct settings *names,
                        struct vehicle_parameters *held)
{
    double until_s = clock_seconds() + clamp(ROUND_SIZE * transfer->round_trip_s, LEAST_ROUND_S, 2);
    struct message message;
    while (clock_seconds() < until_s && !watch_cancelled(transfer->watch))
        if (link_receive(transfer->link, until_s, &message) &&
            take_value(transfer, &message, names, held) == last)
            return true;
    return false;
}

static bool stopped_answering(const struct transfer *transfer, const char *doing, struct fault *fault)
{
    return watch_check(transfer->watch, fault) &&
           fault_set(fault, FAULT_LINK_FAILED,
                     "The vehicle stopped answering while its parameters were %s. Check the radio and upload "
                     "again.",
                     doing);
}

bool parameters_read(struct transfer *transfer, const struct settings *names, struct vehicle_parameters *out,
                     struct fault *fault)
{
    int rounds[SETTINGS_MAX] = {0};
    double give_up_at_s = clock_seconds() + FIRST_ANSWER_S;
    while (!watch_cancelled(transfer->watch) && clock_seconds() < give_up_at_s) {
        size_t asked[ROUND_SIZE], count = 0, known = out->values.count;
        for (size_t i = 0; i < names->count && count < ROUND_SIZE; i++)
            if (rounds[i] < ROUNDS_UNANSWERED &&
                isnan(settings_value(&out->values, names->items[i].name, NAN)))
                ask_for(transfer, names->items[asked[count++] = i].name);
        if (!count)
            return true;
        const char *last = known ? out->values.items[0].name : names->items[asked[count - 1]].name;
        if (known)
            ask_for(transfer, last);
        bool is_whole = await_value(transfer, last, names, out);
        for (size_t i = 0; is_whole && i < count; i++)
            rounds[asked[i]]++;
        if (is_whole || out->values.count > known)
            give_up_at_s = clock_seconds() + TRANSFER_PATIENCE_S;
    }
    return out->values.count ? stopped_answering(transfer, "read", fault)
                             : watch_check(transfer->watch, fault);
}

static bool write_one(struct transfer *transfer, struct setting wanted, struct vehicle_parameters *held,
                      struct fault *fault)
{
    struct settings names = held->values;
    size_t index = settings_index(&names, wanted.name);
    const struct setting *now = &held->values.items[index];
    struct message set = {
        .id = MESSAGE_PARAMETER_SET,
        .parameter_set = {{(float)wanted.value}, transfer->vehicle.id, .type = held->types[index]}};
    if (travels_as_integer(transfer, held->types[index]))
        set.parameter_set.value.integer = (int32_t)wanted.value;
    copy_name(set.parameter_set.name, wanted.name);
    double give_up_at_s = clock_seconds() + TRANSFER_PATIENCE_S;
    for (int answers = 0; answers < WRITE_ATTEMPTS; transfer->resent++) {
        if (watch_cancelled(transfer->watch) || clock_seconds() > give_up_at_s)
            return stopped_answering(transfer, "set", fault);
        link_send(transfer->link, &set);
        /* The answer to a set is the value as the vehicle then holds it. */
        answers += await_value(transfer, now->name, &names, held);
        if (setting_values_agree(now->value, wanted.value))
            return true;
    }
    return fault_set(fault, FAULT_LINK_FAILED, "The vehicle's %s reads back as %g, not the %g that was set.",
                     wanted.name, now->value, wanted.value);
}

bool parameters_write(struct transfer *transfer, const struct settings *wanted,
                      struct vehicle_parameters *held, struct fault *fault)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (!write_one(transfer, wanted->items[i], held, fault))
            return false;
    return true;
}
