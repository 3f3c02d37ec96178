#include "pretrained/scratch.h"

#include "pretrained/hub/safetensors.h"

#define BYTES(literal) ((slice){literal, sizeof(literal) - 1})

/* Texts have one letter, and numbers are below 256. */
#define TEXT(letter) "X\1\0\0\0" letter
#define TENSOR(name, class, key, offset, shape, strides)                                           \
    TEXT(name)                                                                                     \
    "ctorch._utils\n_rebuild_tensor_v2\n((X\7\0\0\0storagectorch\n" class                          \
    "Storage\n" TEXT(key) "X\3\0\0\0cpuK\4tQK" offset "(" shape "t(" strides "t\x89}tR"

/* clang-format off */
static const char state_dict[] =
    "\x80\2ccollections\nOrderedDict\nq\0)R("
    TENSOR("m", "Float", "0", "\0", "K\2K\2", "K\2K\1")
    TENSOR("v", "Float", "0", "\2", "K\2", "K\1")
    TENSOR("t", "Float", "0", "\0", "K\2K\2", "K\1K\2")
    TENSOR("i", "Long", "1", "\0", "K\3K\1", "K\0K\1")
    TENSOR("h", "Half", "2", "\0", "K\2", "K\1")
    "u}" TEXT("_") "h\0)Rsb.";
/* clang-format on */

/* 1, 2, 3 and 4 as F32; 7 as I64; 1 and -2 as F16. */
static const struct {
    slice bytes;
    uint64_t count;
} storages[] = {{{"\0\0\x80\x3F\0\0\0\x40\0\0\x40\x40\0\0\x80\x40", 16}, 4},
                {{"\7\0\0\0\0\0\0\0", 8}, 1},
                {{"\0\x3C\0\xC0", 4}, 2}};

static void add_number(buffer *out, uint64_t number, size_t size)
{
    buffer_add(out, &number, size);
}

/* What a member's header and its entry in the directory share. */
static void add_facts(buffer *out, const char *name, slice bytes)
{
    buffer_add(out, (char[14]){20}, 14);
    add_number(out, bytes.n, 4);
    add_number(out, bytes.n, 4);
    add_number(out, strlen(name), 4);
}

static buffer make_zip(slice pickle, const char *order)
{
    const char *names[] = {"x/data.pkl", "x/byteorder", "x/data/0", "x/data/1", "x/data/2"};
    slice contents[] = {pickle, slice_of(order), storages[0].bytes, storages[1].bytes,
                        storages[2].bytes};
    buffer zip = {}, directory = {};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        buffer_add(&directory, "PK\1\2\0", 6);
        add_facts(&directory, names[i], contents[i]);
        buffer_add(&directory, (char[10]){}, 10);
        add_number(&directory, zip.n, 4);
        buffer_puts(&directory, names[i]);
        buffer_puts(&zip, "PK\3\4");
        add_facts(&zip, names[i], contents[i]);
        buffer_puts(&zip, names[i]);
        buffer_add(&zip, contents[i].at, contents[i].n);
    }
    size_t start = zip.n;
    buffer_add(&zip, directory.at, directory.n);
    buffer_add(&zip, "PK\5\6\0\0\0\0\5\0\5\0", 12);
    add_number(&zip, directory.n, 4);
    add_number(&zip, start, 6);
    buffer_free(&directory);
    return zip;
}

static buffer make_old_format(slice pickle)
{
    const slice parts[] = {
        BYTES("\x80\2\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.\x80\2M\xE9\3.\x80\2}."),
        pickle, BYTES("\x80\2](" TEXT("0") TEXT("1") TEXT("2") "e.")};
    buffer file = {};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&file, parts[i].at, parts[i].n);
    for (size_t i = 0; i < COUNT_OF(storages); i++) {
        add_number(&file, storages[i].count, 8);
        buffer_add(&file, storages[i].bytes.at, storages[i].bytes.n);
    }
    return file;
}

static buffer make_file(bool is_zip, slice pickle)
{
    return is_zip ? make_zip(pickle, "little") : make_old_format(pickle);
}

static void put_and_free(buffer file)
{
    put_file("pytorch_model.bin", buffer_slice(&file));
    buffer_free(&file);
}

static void assert_floats(safetensors *weights, const char *name, size_t columns,
                          const float *expected)
{
    const float *values;
    assert_ok(safetensors_floats(&values, weights, name, 2, columns, nullptr));
    assert_memory_equal(values, expected, sizeof(float) * 2 * MAX(columns, 1));
}

static void assert_not_opened(const char *words)
{
    safetensors *weights;
    hld_error err;
    assert_int_equal(safetensors_open(&weights, ".", &err), HLD_ERR_MODEL);
    assert_null(weights);
    assert_says(&err, words);
    assert_says(&err, "`hld pull ");
}

TEST(tensors_are_views_of_storages_in_either_format)
{
    for (int is_zip = 0; is_zip < 2; is_zip++) {
        safetensors *weights;
        const float *values;
        hld_error err;
        put_and_free(make_file(is_zip, BYTES(state_dict)));
        assert_ok(safetensors_open(&weights, ".", nullptr));
        assert_true(safetensors_has(weights, "m") && !safetensors_has(weights, "_"));
        assert_floats(weights, "m", 2, (float[]){1, 2, 3, 4});
        assert_floats(weights, "v", 0, (float[]){3, 4});
        assert_floats(weights, "h", 0, (float[]){1, -2});
        assert_int_equal(safetensors_floats(&values, weights, "t", 2, 2, &err), HLD_ERR_MODEL);
        assert_says(&err, "pytorch_model.bin is not supported: t is not contiguous");
        safetensors_close(weights);
    }
    put_file("model.safetensors", slice_of("It comes first."));
    assert_not_opened("model.safetensors is damaged");
}

TEST(what_is_no_sound_state_dict_is_refused)
{
    const struct {
        slice pickle;
        const char *words;
    } cases[] = {
        {BYTES("}" TENSOR("v", "Float", "0", "\3", "K\2", "K\1") "s."),
         "cut short of the tensor v"},
        {BYTES("}" TENSOR("v", "Float", "0", "\5", "", "") "s."), "cut short of the tensor v"},
        {BYTES("}" TENSOR("v", "Float", "9", "\0", "K\2", "K\1") "s."), "no storage"},
        {BYTES("}" TENSOR("v", "Float", "0", "\0", "J\xFF\xFF\xFF\xFF", "K\1") "s."), "no shape"},
        {BYTES("}" TENSOR("v", "QInt8", "0", "\0", "K\2", "K\1") "s."), "not of plain numbers"},
        {BYTES("cbuiltins\nprint\n)R."), "not a dictionary of tensors"},
        {BYTES("ctorch\nSize\n)\x81."), "instruction 0x81"},
        {BYTES("h\1."), "makes no sense"},
        {BYTES("}Nu."), "makes no sense"},
        {BYTES("}r\xFF\xFF\xFF\xFF."), "makes no sense"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_and_free(make_file(true, cases[i].pickle));
        assert_not_opened(cases[i].words);
    }
    put_and_free(make_zip(BYTES(state_dict), "big"));
    assert_not_opened("not little-endian");
}

static void open_and_read(slice file)
{
    safetensors *weights;
    const float *values;
    put_file("pytorch_model.bin", file);
    hld_status status = safetensors_open(&weights, ".", nullptr);
    assert_true(status == HLD_OK || status == HLD_ERR_MODEL);
    if (weights) {
        safetensors_floats(&values, weights, "m", 2, 2, nullptr);
        safetensors_floats(&values, weights, "v", 2, 0, nullptr);
        safetensors_floats(&values, weights, "h", 2, 0, nullptr);
    }
    safetensors_close(weights);
}

TEST(a_damaged_file_is_refused_or_still_read_safely)
{
    for (int is_zip = 0; is_zip < 2; is_zip++) {
        buffer file = make_file(is_zip, BYTES(state_dict));
        /* The zip's last four bytes are zeros, which minizip supplies. */
        for (size_t n = 0; n + 4 < file.n; n++) {
            put_file("pytorch_model.bin", (slice){file.at, n});
            assert_not_opened("pytorch_model.bin is damaged");
        }
        for (size_t bit = 0; bit < 8 * file.n; bit++) {
            ((uint8_t *)file.at)[bit / 8] ^= (uint8_t)(1 << bit % 8);
            open_and_read(buffer_slice(&file));
            ((uint8_t *)file.at)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        buffer_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(tensors_are_views_of_storages_in_either_format),
        scratch_test(what_is_no_sound_state_dict_is_refused),
        scratch_test(a_damaged_file_is_refused_or_still_read_safely),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
