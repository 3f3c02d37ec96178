/* The parts of an open pipeline. */
#ifndef HLD_PRETRAINED_SPACY_PIPELINE_H
#define HLD_PRETRAINED_SPACY_PIPELINE_H

#include "pretrained/spacy/classifier.h"
#include "pretrained/spacy/parser.h"
#include "pretrained/spacy/ruler.h"
#include "pretrained/spacy/tok2vec.h"
#include "pretrained/spacy/tokeniser.h"

struct spacy_model {
    uint64_t digest;
    label_names labels;
    spacy_tokeniser tokeniser;
    tok2vec tok2vec;
    word_classifier classifiers[2];
    size_t n_classifiers;
    dependency_parser parser;
    attribute_ruler ruler;
};

#endif
