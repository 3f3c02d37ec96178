/* Embeds short phrases, and remembers them: in memory one by one, and on disk a passage's at once.
 */
#ifndef HLD_PRETRAINED_ANNOTATORS_PHRASES_H
#define HLD_PRETRAINED_ANNOTATORS_PHRASES_H

#include "pretrained/annotators/text_model.h"

/* Phrases as the encoder takes them. */
typedef struct {
    ARRAY(uint32_t) ids; /* End to end. */
    ARRAY(uint32_t) lengths;
} phrase_list;

/* One thread's. A zeroed one is ready. */
typedef struct {
    phrase_list wanted;   /* For the caller to fill. */
    ARRAY(uint64_t) keys; /* [n] a hash of each */
    buffer embedded;      /* [n] scales, then [n][width] bytes */

    phrase_list missing;
    ARRAY(uint32_t) missing_places;
    ARRAY(float) vectors, states;
    pass pass;
    char *remembered;
} phrase_embedder;

/* Embeds the phrases wanted. The first `n_rare` of them seldom recur outside their own text. */
hld_status embed_phrases(embeddings *out, phrase_embedder *e, const text_model *model,
                         size_t n_rare, hld_error *err);

/* Fills `vectors` with each phrase's last hidden states, averaged to a unit vector as
 * sentence-transformers does. */
hld_status pool_phrases(phrase_embedder *e, const transformer *network, const phrase_list *phrases,
                        hld_error *err);

void phrase_embedder_free(phrase_embedder *e);

#endif
