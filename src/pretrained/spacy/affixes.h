/* Splits one chunk, which is all white space or has none, by the tokeniser's patterns. */
#ifndef HLD_PRETRAINED_SPACY_AFFIXES_H
#define HLD_PRETRAINED_SPACY_AFFIXES_H

#include "pretrained/spacy/regex.h"
#include "pretrained/spacy/splits.h"

typedef struct {
    python_regex *prefix, *suffix, *infix;
    python_regex *whole, *url; /* What stays whole before affixes come off, and after. */
} affix_rules;

hld_status affix_rules_read(affix_rules *rules, spacy_folder *f, packed tokeniser);
void affix_rules_free(affix_rules *rules);

typedef struct {
    const affix_rules *rules;
    const split_table *special_cases;
    regex_runner *runner;
    word_list suffixes;
} chunk_splitter;

/* Appends the words of `chunk`, which lies in `text`, leaving their flags unset. False when out of
 * memory. */
bool split_chunk(word_list *out, chunk_splitter *s, const char *text, slice chunk);

/* Whether any prefix, suffix or infix is found in the string. */
bool has_affix(chunk_splitter *s, slice string);

#endif
