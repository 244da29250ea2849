/* Models as safetensors files. Tensors are 32-bit floats, and a model's notes are the file's metadata. */
#pragma once

#include "models/base/bytes.h"
#include "models/learning/model.h"

void safetensors_write(const struct model *model, struct bytes *file);

/* FAULT_UNSUPPORTED_MODEL for a file that is cut short, malformed, or holds a value that is not finite. The
 * caller clears the model either way. */
bool safetensors_read(const char *file, size_t size, struct model *model, struct fault *fault);
