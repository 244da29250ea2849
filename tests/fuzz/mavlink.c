/* MAVLink frames: any bytes, as a datagram and as a stream. What is read must survive being packed again. */
#include <stdlib.h>
#include <string.h>

#include "api/mavlink/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        size_t offset = 0;
        struct message message, again;
        while (message_next(data, size, is_whole, &offset, &message)) {
            uint8_t frame[FRAME_SIZE_MAX];
            if (!message_next(frame, message_pack(&message, 0, frame), true, &(size_t){0}, &again) ||
                again.id != message.id || memcmp(again.payload, message.payload, sizeof again.payload) != 0)
                abort();
        }
        if (offset > size || size - offset >= (is_whole ? 1 : FRAME_SIZE_MAX))
            abort();
    }
    return 0;
}
