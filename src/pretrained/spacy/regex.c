#include "pretrained/spacy/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#define FIRST_STACK_BYTES (32 << 10)
#define MAX_STACK_BYTES (4 << 20)
#define MAX_STEPS 100000000

struct regex_runner {
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    bool gave_up;
};

/* Respells what the two dialects write differently. */
static void translate(buffer *out, slice rest)
{
    while (rest.n > 0) {
        if (rest.n >= 4 && memcmp(rest.at, "(?u)", 4) == 0) {
            slice_cut(&rest, 4);
            continue;
        }
        slice item = slice_cut(&rest, rest.at[0] == '\\' && rest.n > 1 ? 2 : 1);
        size_t n_digits = slice_is(item, "\\u") ? 4 : slice_is(item, "\\U") ? 8 : 0;
        if (n_digits > 0 && n_digits <= rest.n)
            buffer_printf(out, "\\x{%.*s}", (int)n_digits, slice_cut(&rest, n_digits).at);
        else if (slice_is(item, "\\Z"))
            buffer_puts(out, "\\z");
        else
            buffer_add(out, item.at, item.n);
    }
}

hld_status python_regex_read(python_regex **out, spacy_folder *f, packed patterns, const char *name,
                             bool at_start_only)
{
    slice source = packed_bytes(packed_member(patterns, name));
    *out = nullptr;
    if (!source.at)
        return HLD_OK;
    buffer text = {};
    buffer_puts(&text, "(*LF)");
    translate(&text, source);
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C;
    options |= at_start_only ? PCRE2_ANCHORED : 0;
    int code = PCRE2_ERROR_NOMEMORY;
    PCRE2_SIZE offset = 0;
    if (!text.failed)
        *out = pcre2_compile((PCRE2_SPTR)text.at, text.n, options, &code, &offset, nullptr);
    buffer_free(&text);
    if (!*out) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(code, cause, sizeof cause);
        return fail_unsupported(f, "its pattern %s does not compile (%s)", name, (char *)cause);
    }
    /* Where the system allows no compiling, PCRE2 interprets. */
    pcre2_jit_compile(*out, PCRE2_JIT_COMPLETE);
    return HLD_OK;
}

void python_regex_free(python_regex *regex)
{
    pcre2_code_free(regex);
}

regex_runner *regex_runner_new(void)
{
    regex_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return nullptr;
    runner->match = pcre2_match_data_create(1, nullptr);
    runner->context = pcre2_match_context_create(nullptr);
    runner->stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, MAX_STACK_BYTES, nullptr);
    if (!runner->match || !runner->context) {
        regex_runner_free(runner);
        return nullptr;
    }
    pcre2_jit_stack_assign(runner->context, nullptr, runner->stack);
    pcre2_set_match_limit(runner->context, MAX_STEPS);
    return runner;
}

void regex_runner_free(regex_runner *runner)
{
    if (!runner)
        return;
    pcre2_match_data_free(runner->match);
    pcre2_match_context_free(runner->context);
    pcre2_jit_stack_free(runner->stack);
    free(runner);
}

bool regex_find(regex_match *out, regex_runner *runner, const python_regex *regex, slice subject,
                size_t from, bool advance)
{
    if (!regex || runner->gave_up)
        return false;
    uint32_t options = PCRE2_NO_UTF_CHECK | (advance ? PCRE2_NOTEMPTY_ATSTART : 0);
    int result = pcre2_match(regex, (PCRE2_SPTR)subject.at, subject.n, from, options, runner->match,
                             runner->context);
    if (result < 0) {
        runner->gave_up = result != PCRE2_ERROR_NOMATCH;
        return false;
    }
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(runner->match);
    *out = (regex_match){bounds[0], bounds[1]};
    return true;
}

bool regex_gave_up(regex_runner *runner)
{
    bool gave_up = runner->gave_up;
    runner->gave_up = false;
    return gave_up;
}
