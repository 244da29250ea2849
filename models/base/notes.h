/* Notes for the user, such as what was assumed or left out: one line each, in a struct bytes. */
#pragma once

#include "models/base/bytes.h"

/* Adds a line, unless the notes have it already. */
__attribute__((format(printf, 2, 3))) void notes_add(struct bytes *notes, const char *format, ...);
