/* Any bytes as an uploaded model. What is read can be written and read again. */
#include <stdlib.h>

#include "api/formats/safetensors.h"
#include "api/jobs/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fault fault;
    json_decref(model_describe((const char *)data, size, &fault));
    struct model model = {0}, again = {0};
    struct bytes file = {0};
    if (safetensors_read((const char *)data, size, &model, &fault) && model.tensors.count < 100) {
        safetensors_write(&model, &file);
        if (!safetensors_read(file.data, file.size, &again, &fault) ||
            again.tensors.count != model.tensors.count)
            abort();
    }
    bytes_clear(&file);
    model_clear(&model);
    model_clear(&again);
    return 0;
}
