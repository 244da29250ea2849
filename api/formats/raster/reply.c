#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "api/formats/raster/tile.h"

void send_message(struct raster_message message, const void *data)
{
    if (fwrite(&message, sizeof message, 1, stdout) != 1 ||
        (message.size && fwrite(data, message.size, 1, stdout) != 1))
        _exit(1);
}

void refuse(enum raster_message_type type, const char *option, const char *format, ...)
{
    struct raster_refusal refusal = {0};
    snprintf(refusal.option, sizeof refusal.option, "%s", option);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.detail, sizeof refusal.detail, format, arguments);
    va_end(arguments);
    send_message((struct raster_message){type, sizeof refusal}, &refusal);
    fflush(stdout);
    _exit(1);
}
