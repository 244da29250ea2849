/* Text as rows of fields, however it was saved: any line ending; spaces, tabs, commas or semicolons between
 * fields; quotes round them; empty rows and # comments anywhere. */
#pragma once

#include "api/formats/maps/reader.h"

#define MAX_FIELDS 128

struct word {
    const char *text;
    size_t size;
};

struct lines {
    const char *next, *end;         /* after a header, next is where binary data begins */
    size_t number;                  /* of the present line, from 1 */
    struct word fields[MAX_FIELDS]; /* any more are dropped */
    int count;
    bool mixes_separators; /* among its first four fields, as decimal commas do */
};

void lines_open(struct lines *lines, const struct map_file *source);
/* Moves to the next row that has anything in it. */
bool lines_next(struct lines *lines);

/* These are false past the row's last field. */
bool field_is(const struct lines *lines, int field, const char *word); /* in any case */
bool field_number(const struct lines *lines, int field, double *number);
bool field_count(const struct lines *lines, int field, size_t *count); /* a whole number up to 2^32 - 1 */

/* False, with a fault that quotes the present line and then says what was expected. */
bool lines_refuse(const struct lines *lines, const char *expected, struct fault *fault);
