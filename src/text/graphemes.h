/* Extended grapheme clusters (UAX 29), without the rule that Unicode 15.1 added for conjuncts. */
#ifndef HLD_TEXT_GRAPHEMES_H
#define HLD_TEXT_GRAPHEMES_H

#include "base/array.h"

/* Where the cluster that starts at `start` ends. Bytes that are not UTF-8 stand alone. */
size_t grapheme_end(slice text, size_t start);

#endif
