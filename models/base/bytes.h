/* A growing run of bytes. Start from {0}. Once anything is added, a zero byte follows the data. */
#pragma once

#include <stddef.h>

struct bytes {
    char *data;
    size_t size, capacity;
};

/* Adds size bytes for the caller to fill, and returns where they begin. */
char *bytes_extend(struct bytes *bytes, size_t size);
void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_add_text(struct bytes *bytes, const char *text);
__attribute__((format(printf, 2, 3))) void bytes_printf(struct bytes *bytes, const char *format, ...);
void bytes_clear(struct bytes *bytes);
