/* What every task of sortie-raster has: limits, the upload, and a way to answer. GDAL sees the upload as a
 * file in memory, under a name of our making and with no neighbours. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "api/formats/raster/message.h"

#define INPUT_ZIP_FILE "/vsimem/upload.zip"
#define INPUT_ZIP "/vsizip/" INPUT_ZIP_FILE

struct input_file {
    unsigned char *data; /* read-only */
    size_t size;
};

/* Limits the program's time and memory, forbids it sockets, and maps its standard input. */
struct input_file sandbox_enter(void);

/* Shows GDAL the file, less any byte-order mark, at a path under /vsimem/. */
void input_mount(struct input_file file, const char *path);
bool input_is_zip(struct input_file file);
/* Shows GDAL the zip as the folder INPUT_ZIP, and lists the paths in it. Refuses one that unpacks too far. */
char **input_list_zip(struct input_file file);

void send_message(struct raster_message message, const void *data);
/* Tells the parent why, and ends the program. option is the one that would cure it, or "". */
__attribute__((noreturn, format(printf, 3, 4))) void refuse(enum raster_message_type type, const char *option,
                                                            const char *format, ...);
