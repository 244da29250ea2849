#include "models/base/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NOTES_SIZE_MAX = 4000 };

void notes_add(struct bytes *notes, const char *format, ...)
{
    char line[500];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *end = line; (end = strchr(end, '\n'));)
        *end = ' ';
    const char *kept = notes->size < NOTES_SIZE_MAX ? line : "Further notes are left out.";
    size_t size = strlen(kept);
    for (size_t at = 0; at < notes->size; at += strcspn(notes->data + at, "\n") + 1)
        if (strncmp(notes->data + at, kept, size) == 0 && notes->data[at + size] == '\n')
            return;
    bytes_printf(notes, "%s\n", kept);
}
