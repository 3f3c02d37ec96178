#include "unit.h"

#include <zlib.h>

#include "formats/decompress.h"

static const char text[] = "to be, or not to be: to be, or not to be";

/* With every field that a header may have, as bgzip and gzip write some. */
static void add_member(buffer *out, bool has_header_checksum)
{
    gz_header header = {.extra = (Bytef *)"BC\2\0ab",
                        .extra_len = 6,
                        .name = (Bytef *)"rows.jsonl",
                        .comment = (Bytef *)"a comment",
                        .hcrc = has_header_checksum};
    z_stream z = {.next_in = (Bytef *)text,
                  .avail_in = sizeof text,
                  .next_out = (Bytef *)buffer_room(out, 256),
                  .avail_out = 256};
    assert_int_equal(deflateInit2(&z, 6, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflateSetHeader(&z, &header), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    out->n += z.total_out;
    deflateEnd(&z);
}

static hld_status unpack_in_steps(buffer *out, slice packed, size_t step)
{
    decompressor *d;
    assert_ok(decompressor_open(&d, packed, nullptr));
    hld_status status = HLD_OK;
    while (packed.n > 0 && status == HLD_OK) {
        slice piece = slice_cut(&packed, MIN(step, packed.n));
        for (size_t n = 1; status == HLD_OK && (n > 0 || piece.n > 0); out->n += n)
            status = decompress(buffer_room(out, 7), 7, &n, d, &piece, nullptr);
    }
    status = status ? status : decompressor_finish(d, nullptr);
    decompressor_close(d);
    return status;
}

TEST(gzip_is_read_wherever_a_read_stops)
{
    buffer packed = {}, out = {};
    for (size_t i = 0; i < 3; i++)
        add_member(&packed, i == 1);
    for (size_t step = 1; step <= packed.n; step++) {
        out.n = 0;
        assert_ok(unpack_in_steps(&out, buffer_slice(&packed), step));
        assert_int_equal(out.n, 3 * sizeof text);
        for (size_t i = 0; i < 3; i++)
            assert_memory_equal(out.at + i * sizeof text, text, sizeof text);
    }
    buffer_free(&packed);
    buffer_free(&out);
}

TEST(a_cut_or_a_wrong_checksum_is_an_error)
{
    buffer packed = {}, out = {};
    add_member(&packed, false);
    for (size_t n = 2; n < packed.n; n++)
        assert_int_equal(unpack_in_steps(&out, (slice){packed.at, n}, n), HLD_ERR_INPUT);
    packed.at[packed.n - 8] ^= 1;
    for (size_t step = 1; step <= packed.n; step++)
        assert_int_equal(unpack_in_steps(&out, buffer_slice(&packed), step), HLD_ERR_INPUT);
    buffer_free(&packed);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gzip_is_read_wherever_a_read_stops),
                                       cmocka_unit_test(a_cut_or_a_wrong_checksum_is_an_error)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
