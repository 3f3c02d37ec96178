#include "pretrained/spacy/splits.h"

/* `shift` wraps around to move them back. */
static void append_shifted(word_list *out, const spacy_word *words, size_t n, uint32_t shift)
{
    for (size_t i = 0; i < n; i++) {
        spacy_word *word = &out->at[out->n++];
        *word = words[i];
        word->start += shift;
        word->end += shift;
    }
}

bool splits_add(split_table *table, slice string, uint32_t offset, const spacy_word *words,
                size_t n)
{
    uint32_t number = 0;
    if (!array_reserve(&table->words, table->words.n + n) ||
        !array_reserve(&table->ends, table->ends.n + 1) ||
        !string_set_add(&table->strings, string, &number))
        return false;
    append_shifted(&table->words, words, n, -offset);
    table->ends.at[table->ends.n++] = (uint32_t)table->words.n;
    table->longest = MAX(table->longest, string.n);
    return true;
}

bool splits_find(uint32_t *number, const split_table *table, slice string)
{
    return string.n <= table->longest && string_set_find(&table->strings, string, number);
}

bool splits_copy(word_list *out, const split_table *table, uint32_t number, uint32_t offset)
{
    size_t first = number > 0 ? table->ends.at[number - 1] : 0, n = table->ends.at[number] - first;
    if (!array_reserve(out, out->n + n))
        return false;
    append_shifted(out, table->words.at + first, n, offset);
    return true;
}

void splits_free(split_table *table)
{
    string_set_free(&table->strings);
    free(table->ends.at);
    free(table->words.at);
    *table = (split_table){};
}
