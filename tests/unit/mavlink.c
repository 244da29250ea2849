/* MAVLink frames, against frames that node-mavlink made and against noise. */
#include "tests/support/testing.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "api/mavlink/message.h"
#include "models/base/rng.h"

#define HEARTBEAT_V2 "fd09000000ffbe0000000000000006080004033d48"
#define HEARTBEAT_V1 "fe0900ffbe000000000006080004034921"
#define COUNT_OF_3 "fd04000001ffbe2c0000030001019619"
#define SIGNED_HEARTBEAT "fd06010000010100000000000000000312cc0100e06f9e75199b5a50a4ddda"
#define ACK_OF_NO_BYTES "fd0000000001012f00000aa7"
#define ITEM_1                                                                                               \
    "fd25000002ffbe4900000000000000000000000000000000000093feebea16cfe85800004842010010000101030001d378"

static const struct message item = {
    .id = MESSAGE_ITEM,
    .item = {{0}, -353632621, 1491652374, 50, 1, 16, {1, 1}, .frame = 3, .autocontinue = 1}};

static void assert_packs(const struct message *message, uint8_t seq, const char *expected)
{
    uint8_t frame[FRAME_SIZE_MAX];
    char hex[2 * FRAME_SIZE_MAX + 1];
    struct message sent = *message;
    sent.sender = (struct target){255, 190};
    assert_string_equal(sodium_bin2hex(hex, sizeof hex, frame, message_pack(&sent, seq, frame)), expected);
}

/* The ids of the messages in a datagram, as text. */
static void assert_reads(const char *hex, const char *expected)
{
    uint8_t data[1000];
    char ids[100] = "";
    size_t size = 0, offset = 0;
    assert_int_equal(sodium_hex2bin(data, sizeof data, hex, strlen(hex), NULL, &size, NULL), 0);
    for (struct message message; message_next(data, size, true, &offset, &message);)
        snprintf(ids + strlen(ids), sizeof ids - strlen(ids), "%d ", message.id);
    assert_string_equal(ids, expected);
    assert_int_equal(offset, size);
}

TEST(frames_are_packed_as_others_pack_them)
{
    assert_packs(&(struct message){.id = MESSAGE_HEARTBEAT, .heartbeat = {0, 6, 8, 0, 4, 3}}, 0,
                 HEARTBEAT_V2);
    assert_packs(&(struct message){.id = MESSAGE_COUNT, .numbered = {3, {1, 1}}}, 1, COUNT_OF_3);
    assert_packs(&item, 2, ITEM_1);
}

TEST(good_frames_are_found_among_bad_and_foreign_ones)
{
    assert_reads(HEARTBEAT_V2 HEARTBEAT_V1 COUNT_OF_3 ITEM_1, "0 0 44 73 ");
    assert_reads("fd09000000ffbe0000000000000006080004033d49" COUNT_OF_3, "44 "); /* a bad checksum */
    assert_reads("fdff000000" COUNT_OF_3 "fd09", "44 ");                          /* cut short */
    assert_reads("fd100000000101390500" COUNT_OF_3 "0000" HEARTBEAT_V1, "0 "); /* inside an unknown message */
    assert_reads("fd09020000ffbe0000000000000006080004033d48" HEARTBEAT_V1, "0 "); /* an unknown flag */
    assert_reads(SIGNED_HEARTBEAT COUNT_OF_3, "0 44 ");
    assert_reads(ACK_OF_NO_BYTES, "47 ");
}

TEST(a_stream_reads_the_same_in_any_pieces)
{
    struct rng rng = rng_seeded(1, 0);
    uint8_t stream[200 * 80];
    size_t size = 0, offset = 0, found = 0;
    for (int seq = 0; seq < 200; seq++) {
        struct message sent = item;
        sent.item.seq = seq;
        size += message_pack(&sent, seq, stream + size);
        for (int noise = rng_between(&rng, 0, 20); noise > 0; noise--)
            stream[size++] = rng_between(&rng, 0, 0xFC);
    }
    for (size_t arrived = 0; arrived < size;) {
        arrived = lesser(arrived + rng_between(&rng, 1, 70), size);
        for (struct message message; message_next(stream, arrived, false, &offset, &message); found++) {
            assert_int_equal(message.item.seq, found);
            assert_int_equal(message.item.lon_e7, item.item.lon_e7);
        }
        assert_true(arrived - offset < FRAME_SIZE_MAX);
    }
    assert_int_equal(found, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_packed_as_others_pack_them),
        cmocka_unit_test(good_frames_are_found_among_bad_and_foreign_ones),
        cmocka_unit_test(a_stream_reads_the_same_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
