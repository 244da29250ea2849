/* Runs sortie-raster on one file, and reads its answer: see raster/message.h. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "api/formats/raster/message.h"
#include "models/base/fault.h"

struct child {
    pid_t id;
    FILE *answer;
};

/* A descriptor of a file in memory with these bytes, which the caller closes; or -1. */
int child_input(const void *data, size_t size, struct fault *fault);
/* input is the file's descriptor. task is a task's name and its arguments, and ends with NULL. */
bool child_start(struct child *child, int input, const char *const task[], struct fault *fault);
/* Reads the head of the next message. False for a refusal, which fills the fault (with the code unsupported,
 * or FAULT_TOO_LARGE), and false when the answer breaks off, which leaves the fault as it is. */
bool child_next(struct child *child, struct raster_message *message, enum fault_code unsupported,
                struct fault *fault);
bool child_read(struct child *child, void *data, size_t size);
void child_stop(struct child *child);
