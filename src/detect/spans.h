/* Decides whether a text is flagged, and which of its sentences.
 *
 * The false-positive rate is shared between two tests: the whole text's score against the threshold
 * for its length, and a search for a machine's stretch within it. The search's share grows with the
 * text, and is spread over the places where a stretch could be, so that the rate holds for each
 * document however long it is. */
#ifndef HLD_DETECT_SPANS_H
#define HLD_DETECT_SPANS_H

#include "detect/analysis.h"

typedef struct {
    uint32_t first; /* Token. */
    float leaning;  /* Toward a machine, in log-odds. */
    bool
        came_from_machine[2]; /* On the best labelling that ends here as a person's, a machine's. */
    bool machine;
} sentence;

/* A zeroed one is ready, and keeps its memory from text to text. */
typedef struct {
    analysis *analysis;
    double whole_threshold, search_rate;
    double suspect_score; /* A passage over this has its sentences weighed. */
    ARRAY(sentence) sentences;
    bool any_suspect;
    double quick_score; /* A deep model's quick levels', over the passages so far. */
    double score;       /* The whole text's, */
    bool flagged;       /* and whether that passes. */

    ARRAY(hld_span) found;
    size_t n_words; /* In the spans found. */
} span_finder;

hld_status spans_start(span_finder *f, analysis *a, double fpr, hld_error *err);

/* Takes each passage in turn, with its score. */
void spans_observe(span_finder *f, passage *p, double score);

/* Given the whole text's score, fills `found`, which stays empty unless the text is flagged. */
hld_status spans_find(span_finder *f, double score, hld_error *err);

void span_finder_free(span_finder *f);

#endif
