/* A finished answer, ready to be sent or written to a file. Start from {0}; clear its two byte runs. */
#pragma once

#include "models/base/bytes.h"

struct document {
    struct bytes body;
    const char *media_type;
    const char *extension; /* set for a download, as in "plan" */
    struct bytes notes;    /* lines of ASCII that the user should read, such as a zone left out of a fence */
};

static inline void document_clear(struct document *document)
{
    bytes_clear(&document->body);
    bytes_clear(&document->notes);
}
