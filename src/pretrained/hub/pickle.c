/* Python's pickletools describes the instructions. */
#include "pretrained/hub/pickle.h"

#include <string.h>

#include "base/error.h"

/* A tensor takes about 30. It bounds the memory. */
#define MAX_INSTRUCTIONS ((size_t)1 << 21)

/* clang-format off */
enum {
    MARK = '(', EMPTY_TUPLE = ')', STOP = '.', BINFLOAT = 'G', BININT = 'J', BININT1 = 'K',
    BININT2 = 'M', NONE = 'N', BINPERSID = 'Q', REDUCE = 'R', BINSTRING = 'T',
    SHORT_BINSTRING = 'U', BINUNICODE = 'X', EMPTY_LIST = ']', APPEND = 'a', BUILD = 'b',
    GLOBAL = 'c', APPENDS = 'e', BINGET = 'h', LONG_BINGET = 'j', BINPUT = 'q', LONG_BINPUT = 'r',
    SETITEM = 's', TUPLE = 't', SETITEMS = 'u', EMPTY_DICT = '}', PROTO = 0x80, TUPLE1 = 0x85,
    TUPLE2 = 0x86, TUPLE3 = 0x87, NEWTRUE = 0x88, NEWFALSE = 0x89, LONG1 = 0x8A,
    SHORT_BINUNICODE = 0x8C, STACK_GLOBAL = 0x93, MEMOIZE = 0x94, FRAME = 0x95
};
/* clang-format on */

typedef enum {
    GOING,
    STOPPED,
    DAMAGED,
    UNKNOWN_INSTRUCTION,
    OUT_OF_MEMORY
} progress;

typedef struct {
    pickle *p;
    slice rest;
    ARRAY(pickled) stack;
    ARRAY(size_t) marks; /* Heights of the stack. */
    ARRAY(pickled) memo;
} machine;

/* An instruction, and what follows it. */
typedef struct {
    uint8_t code;
    uint64_t number;
    slice bytes;
} instruction;

static size_t number_size(uint8_t code)
{
    switch (code) {
    case PROTO:
    case BININT1:
    case BINGET:
    case BINPUT:
    case LONG1:
    case SHORT_BINSTRING:
    case SHORT_BINUNICODE:
        return 1;
    case BININT2:
        return 2;
    case BININT:
    case LONG_BINGET:
    case LONG_BINPUT:
    case BINSTRING:
    case BINUNICODE:
        return 4;
    case BINFLOAT:
    case FRAME:
        return 8;
    default:
        return 0;
    }
}

static bool is_text(uint8_t code)
{
    return code == BINUNICODE || code == SHORT_BINUNICODE || code == BINSTRING ||
           code == SHORT_BINSTRING;
}

static bool take_instruction(instruction *out, slice *rest)
{
    if (rest->n == 0)
        return false;
    *out = (instruction){.code = (uint8_t)slice_cut(rest, 1).at[0]};
    if (number_size(out->code) > rest->n)
        return false;
    slice_read(&out->number, rest, number_size(out->code));
    size_t length = is_text(out->code) || out->code == LONG1 ? out->number : 0;
    if (length > rest->n)
        return false;
    out->bytes = slice_cut(rest, length);
    return true;
}

static progress push_again(machine *m, pickled value)
{
    return array_push(&m->stack, value) ? GOING : OUT_OF_MEMORY;
}

static progress push(machine *m, pickle_kind kind, size_t count, slice text)
{
    pickle_value value = {.kind = kind, .count = count, .text = text};
    if (!array_push(&m->p->values, value))
        return OUT_OF_MEMORY;
    return push_again(m, (pickled)m->p->values.n - 1);
}

static progress push_plain(machine *m, pickle_kind kind)
{
    return push(m, kind, 0, slice_of(""));
}

static progress push_integer(machine *m, instruction in)
{
    bool is_count = in.code != BININT || in.number <= INT32_MAX;
    if (in.code == LONG1) {
        is_count = in.bytes.n <= sizeof in.number &&
                   (in.bytes.n == 0 || (uint8_t)in.bytes.at[in.bytes.n - 1] < 0x80);
        in.number = 0;
        memcpy(&in.number, in.bytes.at, MIN(in.bytes.n, sizeof in.number));
    }
    return push(m, is_count ? PICKLE_COUNT : PICKLE_OTHER, in.number, slice_of(""));
}

/* How many values lie above the last mark, which it drops. More than all where there is none. */
static size_t take_mark(machine *m)
{
    size_t height = m->marks.n > 0 ? m->marks.at[--m->marks.n] : SIZE_MAX;
    return height <= m->stack.n ? m->stack.n - height : SIZE_MAX;
}

/* Replaces the top `n` values with one that has them as its items. */
static progress gather(machine *m, pickle_kind kind, size_t n)
{
    pickle *p = m->p;
    if (n > m->stack.n)
        return DAMAGED;
    size_t first = p->items.n;
    m->stack.n -= n;
    for (size_t i = 0; i < n; i++)
        if (!array_push(&p->items, m->stack.at[m->stack.n + i]))
            return OUT_OF_MEMORY;
    progress result = push_plain(m, kind);
    if (result == GOING) {
        p->values.at[p->values.n - 1].first_item = (uint32_t)first;
        p->values.at[p->values.n - 1].n_items = (uint32_t)n;
    }
    return result;
}

static progress push_name(machine *m)
{
    for (int line = 0; line < 2; line++)
        if (push(m, PICKLE_TEXT, 0, slice_take(&m->rest, '\n')) != GOING)
            return OUT_OF_MEMORY;
    return gather(m, PICKLE_NAME, 2);
}

/* Puts the top `n` values into the one below them. */
static progress fill(machine *m, size_t n, bool has_keys)
{
    size_t step = has_keys ? 2 : 1;
    if (n >= m->stack.n || n % step != 0)
        return DAMAGED;
    m->stack.n -= n;
    const pickled *given = m->stack.at + m->stack.n;
    for (size_t i = 0; i < n; i += step) {
        pickle_entry entry = {given[-1], has_keys ? given[i] : 0, given[i + step - 1]};
        if (!array_push(&m->p->entries, entry))
            return OUT_OF_MEMORY;
    }
    return GOING;
}

static progress remember(machine *m, size_t place)
{
    if (m->stack.n == 0 || place > MAX_INSTRUCTIONS)
        return DAMAGED;
    while (m->memo.n <= place)
        if (!array_push(&m->memo, 0))
            return OUT_OF_MEMORY;
    m->memo.at[place] = m->stack.at[m->stack.n - 1];
    return GOING;
}

/* The instructions that make a value. */
static progress make(machine *m, instruction in)
{
    switch (in.code) {
    case NONE:
        return push_again(m, 0);
    case BININT:
    case BININT1:
    case BININT2:
    case LONG1:
        return push_integer(m, in);
    case NEWTRUE:
    case NEWFALSE:
    case BINFLOAT:
    case EMPTY_LIST:
    case EMPTY_DICT:
        return push_plain(m, PICKLE_OTHER);
    case EMPTY_TUPLE:
        return gather(m, PICKLE_TUPLE, 0);
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:
        return gather(m, PICKLE_TUPLE, (size_t)in.code - TUPLE1 + 1);
    case TUPLE:
        return gather(m, PICKLE_TUPLE, take_mark(m));
    case GLOBAL:
        return push_name(m);
    case STACK_GLOBAL:
        return gather(m, PICKLE_NAME, 2);
    case REDUCE:
        return gather(m, PICKLE_CALL, 2);
    case BINPERSID:
        return gather(m, PICKLE_PERSISTENT, 1);
    default:
        return is_text(in.code) ? push(m, PICKLE_TEXT, 0, in.bytes) : UNKNOWN_INSTRUCTION;
    }
}

static progress obey(machine *m, instruction in)
{
    switch (in.code) {
    case PROTO:
    case FRAME:
        return GOING;
    case STOP:
        return m->stack.n == 1 ? STOPPED : DAMAGED;
    case MARK:
        return array_push(&m->marks, m->stack.n) ? GOING : OUT_OF_MEMORY;
    case BINPUT:
    case LONG_BINPUT:
        return remember(m, in.number);
    case MEMOIZE:
        return remember(m, m->memo.n);
    case BINGET:
    case LONG_BINGET:
        return in.number < m->memo.n ? push_again(m, m->memo.at[in.number]) : DAMAGED;
    case APPEND:
        return fill(m, 1, false);
    case APPENDS:
        return fill(m, take_mark(m), false);
    case SETITEM:
        return fill(m, 2, true);
    case SETITEMS:
        return fill(m, take_mark(m), true);
    case BUILD: /* It sets an object's attributes, which no reader needs. */
        if (m->stack.n < 2)
            return DAMAGED;
        m->stack.n--;
        return GOING;
    default:
        return make(m, in);
    }
}

hld_status pickle_read(pickle *out, slice *rest, const part_file *file, hld_error *err)
{
    machine m = {.p = out, .rest = *rest};
    instruction in = {};
    out->values.n = out->items.n = out->entries.n = 0;
    pickle_value none = {.kind = PICKLE_NONE, .text = slice_of("")};
    progress state = array_push(&out->values, none) ? GOING : OUT_OF_MEMORY;
    for (size_t i = 0; state == GOING && i < MAX_INSTRUCTIONS; i++)
        state = take_instruction(&in, &m.rest) ? obey(&m, in) : DAMAGED;
    out->root = state == STOPPED ? m.stack.at[0] : 0;
    *rest = m.rest;
    free(m.stack.at);
    free(m.marks.at);
    free(m.memo.at);
    if (state == OUT_OF_MEMORY)
        return fail_memory(err);
    if (state == UNKNOWN_INSTRUCTION)
        return fail_part_damaged(
            err, file, "its pickle has the instruction 0x%02X, which no state dict needs", in.code);
    return state == STOPPED
               ? HLD_OK
               : fail_part_damaged(err, file, "its pickle is cut short or makes no sense");
}

void pickle_free(pickle *p)
{
    free(p->values.at);
    free(p->items.at);
    free(p->entries.at);
    *p = (pickle){};
}

pickled pickle_item(const pickle *p, pickled value, size_t index)
{
    const pickle_value *v = pickle_get(p, value);
    return index < v->n_items ? p->items.at[v->first_item + index] : 0;
}

bool pickle_count(size_t *out, const pickle *p, pickled value)
{
    *out = pickle_get(p, value)->count;
    return pickle_get(p, value)->kind == PICKLE_COUNT;
}

slice pickle_name(const pickle *p, pickled value, const char *module)
{
    bool found = pickle_get(p, value)->kind == PICKLE_NAME &&
                 slice_is(pickle_get(p, pickle_item(p, value, 0))->text, module);
    return pickle_get(p, found ? pickle_item(p, value, 1) : 0)->text;
}
