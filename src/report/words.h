/* Numbers and names in plain words, for readers who have never heard of log-odds. The host
 * program's locale changes none of them. */
#ifndef HLD_REPORT_WORDS_H
#define HLD_REPORT_WORDS_H

#include "base/array.h"
#include "hld.h"

/* "12,345". */
void add_grouped(buffer *out, uint64_t count);

/* "1 word" or "1,200 words". */
void add_counted(buffer *out, uint64_t count, const char *noun);

/* "+3.1", with a true minus sign. */
void add_signed(buffer *out, double score);

/* "31%". A share of some but not all never reads as 0% or 100%. */
void add_percentage(buffer *out, double share);

/* "1 in 1,000", to two figures, or a percentage where that would be coarse. */
void add_rate(buffer *out, double rate);

/* "Flagged in part". */
const char *verdict_label(hld_verdict verdict);

/* "Grammar" for "pos"; the name itself where it has no other. */
const char *level_label(const char *name);

/* Such as "912 words" or "1,500 characters". */
void add_text_length(buffer *out, const hld_result *r);

#endif
