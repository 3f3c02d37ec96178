/* spaCy's attribute ruler: patterns over a few words that set one's part of speech, tag or label.
 */
#ifndef HLD_PRETRAINED_SPACY_RULER_H
#define HLD_PRETRAINED_SPACY_RULER_H

#include "pretrained/spacy/labels.h"
#include "pretrained/spacy/word.h"

/* What a pattern can ask of a word: first the kinds of label, then these. */
enum {
    FACT_LOWER = N_SPACY_LABEL_KINDS, /* 1 + its number in `words`, or 0. */
    FACT_IS_SPACE,
    N_FACTS
};

typedef struct {
    int32_t offset; /* From the word that the rule changes. */
    uint32_t fact;
    uint32_t first_value, end_value;
    bool negated; /* The fact must be among the values, or must not. */
} rule_test;

typedef struct {
    uint32_t n_before, n_after; /* Words of the pattern. */
    uint32_t first_test, end_test;
    bool sets[N_SPACY_LABEL_KINDS];
    uint8_t labels[N_SPACY_LABEL_KINDS];
} attribute_rule;

/* A zeroed one has no rules. */
typedef struct {
    ARRAY(attribute_rule) rules; /* A later one overrides an earlier. */
    ARRAY(rule_test) tests;
    ARRAY(uint32_t) values;
    string_set words;
    ARRAY(uint32_t) candidates[MAX_SPACY_LABELS]; /* The rules that a word's tag allows. */
} attribute_ruler;

hld_status ruler_read(attribute_ruler *r, label_names *names, spacy_folder *f);
void ruler_free(attribute_ruler *r);

typedef struct {
    uint32_t of[N_FACTS];
} word_facts;

/* Zero it at first. */
typedef struct {
    ARRAY(word_facts) facts;
    buffer lower;
} ruler_scratch;

void ruler_scratch_free(ruler_scratch *s);

/* Every pattern sees the labels as they were before any rule. False when out of memory. */
bool ruler_apply(spacy_token *tokens, const attribute_ruler *r, const split_text *text,
                 ruler_scratch *s);

#endif
