#include "service/log.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "api/formats/json.h"
#include "api/http/api.h"

enum { WRITE_TIMEOUT_MS = 200 };

const char *const log_level_names[] = {[LOG_ERROR] = "error", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};
static enum log_level most_detailed = LOG_INFO;
static atomic_long dropped_lines;

void log_set_level(enum log_level level)
{
    most_detailed = level;
}

bool log_wants(enum log_level level)
{
    return level <= most_detailed;
}

/* A stalled reader must not stop the daemon. Lines are then dropped, and the next one counts them. */
static bool has_room(void)
{
    struct pollfd out = {.fd = STDERR_FILENO, .events = POLLOUT};
    return poll(&out, 1, dropped_lines ? 0 : WRITE_TIMEOUT_MS) != 0;
}

void log_event(enum log_level level, const char *event, int64_t job, const struct fault *fault,
               json_t *fields)
{
    if (!log_wants(level)) {
        json_decref(fields);
        return;
    }
    if (!has_room()) {
        dropped_lines++;
        json_decref(fields);
        return;
    }
    char time[TIME_TEXT_SIZE], id[JOB_ID_SIZE];
    time_format(wall_clock_us(), time);
    job_id_format(job, id);
    struct bytes line = {0};
    bytes_printf(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"event\":\"%s\"", time, log_level_names[level],
                 event);
    if (job)
        bytes_printf(&line, ",\"job\":\"%s\"", id);
    if (dropped_lines)
        bytes_printf(&line, ",\"lines_dropped\":%ld", atomic_exchange(&dropped_lines, 0));
    if (!fields)
        fields = json_object();
    if (fault)
        json_object_set_new(fields, "code", json_string(fault_name(fault->code)));
    if (fault && level == LOG_ERROR) /* other details may quote what a client sent */
        json_object_set_new(fields, "detail", json_of_text(fault->detail));
    if (json_object_size(fields)) {
        size_t brace = line.size;
        json_print(fields, &line);
        line.data[brace] = ',';
    } else {
        bytes_add_text(&line, "}");
    }
    bytes_add_text(&line, "\n");
    fwrite(line.data, 1, line.size, stderr);
    bytes_clear(&line);
    json_decref(fields);
}
