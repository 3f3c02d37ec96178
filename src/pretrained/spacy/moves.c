#include "pretrained/spacy/moves.h"

#include <string.h>

#define MAX_MOVES_OF_A_KIND 1024

typedef struct {
    const char *label;
    size_t frequency;
} listed_move;

static int most_frequent_first(const void *a, const void *b)
{
    const listed_move *x = a, *y = b;
    if (x->frequency != y->frequency)
        return x->frequency < y->frequency ? 1 : -1;
    return strcmp(y->label, x->label);
}

static hld_status add_move(move_set *moves, move_kind kind, const char *label, label_names *names,
                           spacy_folder *f)
{
    if (strcmp(label, "subtok") == 0)
        return fail_unsupported(f, "its parser joins tokens");
    parser_move move = {.kind = kind};
    const char *bars = strstr(label, "||");
    slice dep = {label, bars ? (size_t)(bars - label) : strlen(label)};
    TRY(label_names_add(&move.dep, names, SPACY_DEP, dep, f));
    if (bars)
        TRY(label_names_add(&move.head_dep, names, SPACY_DEP, slice_of(bars + 2), f));
    return array_push(&moves->all, move) ? HLD_OK : fail_memory(f->err);
}

static hld_status read_kind(move_set *moves, move_kind kind, json_object *frequencies,
                            label_names *names, spacy_folder *f)
{
    if (!json_object_is_type(frequencies, json_type_object) ||
        json_object_object_length(frequencies) == 0)
        return fail_damaged(f, "it lacks a kind of move");
    listed_move listed[MAX_MOVES_OF_A_KIND];
    size_t n = 0;
    json_object_iter entry;
    json_object_object_foreachC(frequencies, entry)
    {
        if (n == COUNT_OF(listed) || !json_count(&listed[n].frequency, entry.val, INT64_MAX))
            return fail_unsupported(f, "it has too many moves, or some added after training");
        listed[n++].label = entry.key;
    }
    qsort(listed, n, sizeof *listed, most_frequent_first);
    for (size_t i = 0; i < n; i++)
        TRY(add_move(moves, kind, listed[i].label, names, f));
    moves->first[kind + 1] = moves->all.n;
    return HLD_OK;
}

hld_status moves_read(move_set *moves, label_names *names, spacy_folder *f)
{
    packed root = nullptr;
    TRY(folder_read_packed(&root, f, "parser/moves"));
    TRY(label_names_add(&moves->root_dep, names, SPACY_DEP, slice_of("ROOT"), f));
    json_object *kinds = folder_parse_json(f, packed_bytes(packed_member(root, "moves")));
    for (move_kind kind = 0; kind < N_MOVE_KINDS; kind++) {
        const char key[] = {(char)('0' + kind), '\0'};
        TRY(read_kind(moves, kind, json_member(kinds, key), names, f));
    }
    return HLD_OK;
}

bool parse_start(parse_state *p, const move_set *moves, spacy_token *tokens, size_t n)
{
    if (!array_resize(&p->nodes, n) || !array_resize(&p->order, n))
        return false;
    p->tokens = tokens;
    p->n = n;
    p->depth = p->front = 0;
    for (uint32_t i = 0; i < n; i++) {
        p->order.at[i] = tokens[i].head = i;
        tokens[i].dep = moves->root_dep;
        tokens[i].starts_sentence = i == 0;
        p->nodes.at[i] = (parse_node){NO_WORD, NO_WORD, NO_WORD, 0, false};
    }
    return true;
}

void parse_state_free(parse_state *p)
{
    free(p->nodes.at);
    free(p->order.at);
}

static uint32_t stacked(const parse_state *p, size_t i)
{
    return i < p->depth ? p->order.at[p->depth - 1 - i] : NO_WORD;
}

static uint32_t buffered(const parse_state *p, size_t i)
{
    return p->front + i < p->n ? p->order.at[p->front + i] : NO_WORD;
}

unsigned valid_moves(const parse_state *p)
{
    uint32_t next = buffered(p, 0), after = buffered(p, 1);
    unsigned valid = p->depth > 0 ? 1u << MOVE_REDUCE : 0;
    if (next == NO_WORD)
        return valid;
    bool joins = p->depth > 0 && !p->tokens[next].starts_sentence;
    if (joins)
        valid |= 1u << MOVE_LEFT | 1u << MOVE_RIGHT;
    if (p->depth == 0 || (joins && after != NO_WORD && !p->nodes.at[next].was_unshifted))
        valid |= 1u << MOVE_SHIFT;
    if (after == next + 1 && !p->tokens[after].starts_sentence)
        valid |= 1u << MOVE_BREAK;
    return valid;
}

static void attach(parse_state *p, uint32_t child, uint32_t head, parser_move move)
{
    p->tokens[child].head = head;
    p->tokens[child].dep = move.dep;
    p->nodes.at[child].head_dep = move.head_dep;
}

void apply_move(parse_state *p, parser_move move)
{
    uint32_t top = stacked(p, 0), next = buffered(p, 0), *order = p->order.at;
    parse_node *nodes = p->nodes.at;
    switch (move.kind) {
    case MOVE_REDUCE:
        if (--p->depth > 0 && p->tokens[top].head == top) {
            nodes[top].was_unshifted = true;
            order[--p->front] = top;
        }
        break;
    case MOVE_LEFT:
        /* A word on the stack that has a head is that head's last right child. */
        if (p->tokens[top].head != top)
            nodes[p->tokens[top].head].last_right = nodes[top].previous_right;
        attach(p, top, next, move);
        nodes[next].last_left = top;
        nodes[next].was_unshifted = false;
        p->depth--;
        break;
    case MOVE_RIGHT:
        attach(p, next, top, move);
        nodes[next].previous_right = nodes[top].last_right;
        nodes[top].last_right = next;
        order[p->depth++] = order[p->front++];
        break;
    case MOVE_SHIFT:
        order[p->depth++] = order[p->front++];
        break;
    default:
        p->tokens[buffered(p, 1)].starts_sentence = true;
    }
}

void parse_features(uint32_t words[N_FEATURES], const parse_state *p)
{
    uint32_t top = stacked(p, 0), next = buffered(p, 0);
    words[0] = next;
    words[1] = buffered(p, 1);
    words[2] = top;
    words[3] = stacked(p, 1);
    words[4] = stacked(p, 2);
    words[5] = next == NO_WORD ? NO_WORD : p->nodes.at[next].last_left;
    words[6] = top == NO_WORD ? NO_WORD : p->nodes.at[top].last_left;
    words[7] = top == NO_WORD ? NO_WORD : p->nodes.at[top].last_right;
}
