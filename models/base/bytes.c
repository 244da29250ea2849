#include "models/base/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "models/base/memory.h"

char *bytes_extend(struct bytes *bytes, size_t size)
{
    size_t needed = bytes->size + size + 1;
    if (needed > bytes->capacity) {
        bytes->capacity = needed > 2 * bytes->capacity ? needed + 255 : 2 * bytes->capacity;
        bytes->data = memory_resize(bytes->data, bytes->capacity, 1);
    }
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
    return bytes->data + bytes->size - size;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    char *room = bytes_extend(bytes, size);
    if (size)
        memcpy(room, data, size);
}

void bytes_add_text(struct bytes *bytes, const char *text)
{
    bytes_add(bytes, text, strlen(text));
}

void bytes_printf(struct bytes *bytes, const char *format, ...)
{
    char common[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(common, sizeof common, format, arguments);
    va_end(arguments);
    if (size < sizeof common) {
        bytes_add(bytes, common, size);
        return;
    }
    va_start(arguments, format);
    vsnprintf(bytes_extend(bytes, size), size + 1, format, arguments);
    va_end(arguments);
}

void bytes_clear(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}
