#include "pretrained/subword/merges.h"

#define NO_MERGE 0 /* Ranks are kept from 1, so that a zeroed cell is empty. */

typedef struct merge {
    uint32_t left, right, rank, joined;
} merge;

bool merge_table_init(merge_table *table, size_t n_merges)
{
    table->n_bits = 1;
    while (((size_t)1 << table->n_bits) <= 2 * n_merges)
        table->n_bits++;
    table->cells = calloc((size_t)1 << table->n_bits, sizeof *table->cells);
    return table->cells != nullptr;
}

/* The pair's cell, or the empty one where it belongs. */
static merge *find_cell(const merge_table *table, uint32_t left, uint32_t right)
{
    uint64_t hash = ((uint64_t)left << 32 | right) * 0x9E3779B97F4A7C15u;
    for (size_t i = hash >> (64 - table->n_bits);; i++) {
        merge *cell = &table->cells[i & (((size_t)1 << table->n_bits) - 1)];
        if (cell->rank == NO_MERGE || (cell->left == left && cell->right == right))
            return cell;
    }
}

void merge_table_add(merge_table *table, uint32_t left, uint32_t right, uint32_t joined,
                     size_t rank)
{
    *find_cell(table, left, right) = (merge){left, right, (uint32_t)rank + 1, joined};
}

void merge_table_free(merge_table *table)
{
    free(table->cells);
    *table = (merge_table){};
}

static bool enqueue(merged_word *w, uint64_t entry)
{
    if (!array_push(&w->queue, entry))
        return false;
    uint64_t *heap = w->queue.at;
    size_t i = w->queue.n - 1;
    for (; i > 0 && entry < heap[(i - 1) / 2]; i = (i - 1) / 2)
        heap[i] = heap[(i - 1) / 2];
    heap[i] = entry;
    return true;
}

static uint64_t dequeue(merged_word *w)
{
    uint64_t *heap = w->queue.at;
    size_t n = --w->queue.n, i = 0;
    uint64_t least = heap[0], last = heap[n];
    for (size_t child = 1; child < n; i = child, child = 2 * i + 1) {
        __builtin_prefetch(&heap[MIN(8 * child + 7, n)]); /* A long word outgrows the cache. */
        child += heap[child + 1] < heap[child];           /* At worst it reads `last`. */
        if (last <= heap[child])
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return least;
}

/* Notes the merge of a symbol with the next, if they have one. */
static bool offer(merged_word *w, const merge_table *table, uint32_t start)
{
    merge_symbol *left = &w->symbols.at[start];
    left->rank = NO_MERGE;
    if (left->next == w->symbols.n)
        return true;
    const merge *found = find_cell(table, left->id, w->symbols.at[left->next].id);
    left->rank = found->rank;
    left->joined = found->joined;
    return found->rank == NO_MERGE || enqueue(w, (uint64_t)found->rank << 32 | start);
}

static bool join(merged_word *w, const merge_table *table, uint32_t start)
{
    merge_symbol *symbols = w->symbols.at, *left = &symbols[start], *right = &symbols[left->next];
    left->id = left->joined;
    left->next = right->next;
    right->rank = NO_MERGE;
    if (left->next < w->symbols.n)
        symbols[left->next].previous = start;
    return offer(w, table, start) && (start == 0 || offer(w, table, left->previous));
}

bool merge_word(merged_word *out, const merge_table *table, slice word)
{
    out->queue.n = 0;
    if (!array_resize(&out->symbols, word.n))
        return false;
    for (uint32_t i = 0; i < word.n; i++)
        out->symbols.at[i] = (merge_symbol){
            .id = table->byte_ids[(uint8_t)word.at[i]], .previous = i - 1, .next = i + 1};
    for (uint32_t i = 0; i < word.n; i++)
        if (!offer(out, table, i))
            return false;
    while (out->queue.n > 0) {
        uint64_t entry = dequeue(out);
        uint32_t start = (uint32_t)entry;
        bool is_current = out->symbols.at[start].rank == entry >> 32;
        if (is_current && !join(out, table, start))
            return false;
    }
    return true;
}

void merged_word_free(merged_word *word)
{
    free(word->symbols.at);
    free(word->queue.at);
    *word = (merged_word){};
}
