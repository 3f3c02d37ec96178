#include "pretrained/scratch.h"

#include "pretrained/hub/locate.h"
#include "pretrained/hub/safetensors.h"

#define OLD "0000000000000000000000000000000000000abc"
#define NEW "1111111111111111111111111111111111111def"
#define MODEL "models--an-owner--a.model"

TEST(hub_names_are_safe_in_paths)
{
    hub_name name;
    assert_true(hub_name_parse(&name, "an-owner/a.model@v1.0"));
    assert_string_equal(name.id, "an-owner/a.model");
    assert_string_equal(name.revision, "v1.0");
    assert_string_equal(name.folder, MODEL);
    assert_true(hub_name_parse(&name, "gpt2"));
    assert_string_equal(name.folder, "models--gpt2");
    assert_string_equal(name.revision, "main");
    assert_true(hub_name_parse(&name, "gpt2@refs/pr/1"));
    const char *wrong[] = {"",     "..",   "a/..",   "/a",   "a/",   "a/b/c",
                           "a--b", "-a",   "a b",    "a?b",  "a%2f", "a\n",
                           "a@",   "a@..", "a@b/..", "a@b/", "a@/b", "caf\xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(hub_name_parse(&name, wrong[i]));
}

static void assert_located(const char *name, const char *ending)
{
    buffer folder = {};
    assert_ok(hub_locate(&folder, name, nullptr));
    assert_true(folder.n >= strlen(ending));
    assert_string_equal(folder.at + folder.n - strlen(ending), ending);
    buffer_free(&folder);
}

static void assert_not_located(const char *name, const char *words)
{
    buffer folder = {};
    hld_error err;
    hld_status status = hub_locate(&folder, name, &err);
    assert_int_equal(status, strstr(err.message, "hld pull") ? HLD_ERR_NOT_PULLED : HLD_ERR_MODEL);
    assert_says(&err, words);
    buffer_free(&folder);
}

static void make_cache(void)
{
    assert_int_equal(setenv("HF_HUB_CACHE", "~/hub", 1), 0);
    put_file("hub/" MODEL "/refs/main", slice_of(NEW "\n"));
    put_file("hub/" MODEL "/snapshots/" OLD "/config.json", slice_of("{}"));
    put_file("hub/" MODEL "/snapshots/" NEW "/config.json", slice_of("{}"));
}

TEST(a_model_is_a_folder_or_a_cached_name)
{
    assert_not_located("an-owner/a.model", "run `hld pull an-owner/a.model`");
    assert_not_located("en_core_web_sm", "with its owner");
    assert_not_located("./nowhere", "neither a folder nor a hub name");
    make_cache();
    assert_located("an-owner/a.model", "/hub/" MODEL "/snapshots/" NEW);
    assert_located("an-owner/a.model@" OLD, "/snapshots/" OLD);
    assert_not_located("an-owner/a.model@v2", "`hld pull an-owner/a.model@v2`");

    put_file("hub/" MODEL "/refs/main", slice_of("../.."));
    assert_not_located("an-owner/a.model", "hld pull");
    put_file("an-owner/a.model/config.json", slice_of("{}"));
    assert_located("an-owner/a.model", "an-owner/a.model");
    assert_not_located("an-owner/a.model/config.json", "is a file");
}

static void assert_not_opened(const char *folder, const char *words)
{
    safetensors *weights;
    hld_error err;
    hld_status status = safetensors_open(&weights, folder, &err);
    assert_int_equal(status, strstr(folder, "/snapshots/") ? HLD_ERR_NOT_PULLED : HLD_ERR_MODEL);
    assert_null(weights);
    assert_says(&err, "/model.safetensors is ");
    assert_says(&err, words);
}

TEST(errors_give_the_command_that_mends_the_file)
{
    make_cache();
    assert_not_opened("./hub/" MODEL "/snapshots/" NEW, "missing; run `hld pull an-owner/a.model`");
    assert_not_opened("./hub/" MODEL "/snapshots/" NEW,
                      "no such file, use one like " EXAMPLE_ENCODER);
    assert_not_opened("./hub/" MODEL "/snapshots/" OLD, "`hld pull an-owner/a.model@" OLD "`");
    put_file("clone/model.safetensors", slice_of("version https://git-lfs.github.com/spec/v1\n"));
    assert_not_opened("clone", "`git lfs pull`");

    char deep[801] = {};
    for (size_t i = 0; i + 1 < sizeof deep; i++)
        deep[i] = i % 2 ? '/' : 'a';
    assert_not_opened(deep, "copy the folder again, or run `hld pull " EXAMPLE_ENCODER "`");
}

/* 1.5 and -2 as F32; 1, -2, 2^-24 and 65504 as F16; 1 and -3 as BF16; infinity as F16; and
 * two bytes more. */
static const char data[] = "\0\0\xC0\x3F\0\0\0\xC0"
                           "\0\x3C\0\xC0\1\0\xFF\x7B"
                           "\x80\x3F\x40\xC0"
                           "\0\x7C\1\2";
#define TENSOR(name, type, shape, offsets)                                                         \
    ",\"" name "\":{\"dtype\":\"" type "\",\"shape\":" shape ",\"data_offsets\":" offsets "}"

/* clang-format off */
static const char tensors[] =
    TENSOR("single", "F32", "[2]", "[0,8]")
    TENSOR("half", "F16", "[2,2]", "[8,16]")
    TENSOR("brain", "BF16", "[2]", "[16,20]")
    TENSOR("endless", "F16", "[1]", "[20,22]")
    TENSOR("whole", "I8", "[1]", "[22,23]")
    TENSOR("short", "F32", "[3]", "[23,24]")
    TENSOR("empty", "F32", "[0,4]", "[8,8]");
/* clang-format on */

/* Returns the file's size, before it is cut to `most` bytes. */
static size_t put_weights(const char *members, int padding, size_t most)
{
    buffer file = {};
    buffer_printf(&file, "12345678{\"__metadata__\":{}%s}%*s", members, padding, "");
    uint64_t length = file.n - sizeof length;
    memcpy(file.at, &length, sizeof length);
    buffer_add(&file, data, sizeof data - 1);
    size_t size = file.n;
    put_file("model.safetensors", (slice){file.at, MIN(size, most)});
    buffer_free(&file);
    return size;
}

static void assert_floats(safetensors *weights, const char *name, size_t columns,
                          const float *expected)
{
    const float *values;
    assert_ok(safetensors_floats(&values, weights, name, 2, columns, nullptr));
    assert_int_equal((uintptr_t)values % sizeof(float), 0);
    assert_memory_equal(values, expected, sizeof(float) * 2 * MAX(columns, 1));
}

TEST(tensors_of_each_type_are_read_at_any_alignment)
{
    uint64_t last_digest = 0;
    for (int padding = 0; padding < 4; padding++) {
        safetensors *weights;
        put_weights(tensors, padding, SIZE_MAX);
        assert_ok(safetensors_open(&weights, ".", nullptr));
        assert_true(safetensors_has(weights, "half") && !safetensors_has(weights, "other"));
        uint64_t digest = part_file_digest(safetensors_file(weights));
        assert_int_not_equal(digest, last_digest);
        last_digest = digest;
        assert_floats(weights, "single", 0, (float[]){1.5f, -2});
        assert_floats(weights, "half", 2, (float[]){1, -2, 0x1p-24f, 65504});
        assert_floats(weights, "brain", 0, (float[]){1, -3});
        safetensors_close(weights);
    }
}

TEST(a_tensor_that_is_not_as_expected_is_refused)
{
    const struct {
        const char *name, *words;
        size_t rows, columns;
    } cases[] = {{"other", "no tensor other", 1, 0}, {"whole", "\"I8\"", 1, 0},
                 {"half", "not 4 by 1", 4, 0},       {"half", "not 1 by 4", 1, 4},
                 {"short", "do not match", 3, 0},    {"endless", "not finite", 1, 0}};
    safetensors *weights;
    put_weights(tensors, 0, SIZE_MAX);
    assert_ok(safetensors_open(&weights, ".", nullptr));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const float *values;
        hld_error err;
        assert_int_equal(safetensors_floats(&values, weights, cases[i].name, cases[i].rows,
                                            cases[i].columns, &err),
                         HLD_ERR_MODEL);
        assert_says(&err, cases[i].words);
        assert_says(&err, "hld pull");
    }
    safetensors_close(weights);
}

TEST(weights_that_are_cut_or_point_outside_are_refused)
{
    for (size_t size = put_weights(tensors, 0, SIZE_MAX); size-- > 0;) {
        put_weights(tensors, 0, size);
        assert_not_opened(".", "cut short");
    }
    const char *wrong[] = {TENSOR("t", "F32", "[1]", "[-4,0]"), TENSOR("t", "F32", "[1]", "[8,4]"),
                           TENSOR("t", "F32", "[1]", "[0,18446744073709551620]"),
                           TENSOR("t", "F32", "[1]", "\"0,4\""), ",\"t\":null"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        put_weights(wrong[i], 0, SIZE_MAX);
        assert_not_opened(".", "damaged");
    }
}

TEST(each_byte_is_in_exactly_one_tensor)
{
#define BYTES(name, offsets) TENSOR(name, "U8", "[]", offsets)
    const char *wrong[] = {BYTES("a", "[0,9]") BYTES("b", "[8,24]"),
                           BYTES("a", "[0,7]") BYTES("b", "[8,24]"),
                           BYTES("a", "[0,24]") BYTES("b", "[0,24]"),
                           BYTES("a", "[0,8]") BYTES("a", "[8,24]"), BYTES("a", "[0,23]")};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        put_weights(wrong[i], 0, SIZE_MAX);
        assert_not_opened(".", "overlap, or leave bytes out");
    }
}

TEST(a_header_of_too_many_values_is_refused_before_it_is_parsed)
{
    buffer members = {};
    for (int i = 0; i < 2000000; i++)
        buffer_puts(&members, ",\"\":0");
    put_weights(buffer_string(&members), 0, SIZE_MAX);
    buffer_free(&members);
    assert_not_opened(".", "over 64 MiB or 2000000 values");
}

TEST(sharded_weights_are_named_as_such)
{
    safetensors *weights;
    hld_error err;
    put_file("model.safetensors.index.json", slice_of("{}"));
    assert_int_equal(safetensors_open(&weights, ".", &err), HLD_ERR_MODEL);
    assert_says(&err, "several shards");
}

/* Models record it. */
TEST(the_digest_of_a_file_is_pinned)
{
    buffer bytes = {};
    for (size_t i = 0; i < 5000000; i++)
        buffer_putc(&bytes, (char)(i % 101));
    put_file("part", buffer_slice(&bytes));
    buffer_free(&bytes);
    part_file file;
    assert_ok(part_file_open(&file, ".", "part", nullptr));
    assert_int_equal(part_file_digest(&file), 0x73FFFA8305D3F4A3u);
    part_file_close(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hub_names_are_safe_in_paths),
        scratch_test(a_model_is_a_folder_or_a_cached_name),
        scratch_test(errors_give_the_command_that_mends_the_file),
        scratch_test(tensors_of_each_type_are_read_at_any_alignment),
        scratch_test(a_tensor_that_is_not_as_expected_is_refused),
        scratch_test(weights_that_are_cut_or_point_outside_are_refused),
        scratch_test(each_byte_is_in_exactly_one_tensor),
        scratch_test(a_header_of_too_many_values_is_refused_before_it_is_parsed),
        scratch_test(sharded_weights_are_named_as_such),
        scratch_test(the_digest_of_a_file_is_pinned),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
