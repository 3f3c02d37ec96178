/* Annotators fill a passage's streams. A model names the ones that it needs, in running order. */
#ifndef HLD_ANNOTATE_ANNOTATOR_H
#define HLD_ANNOTATE_ANNOTATOR_H

#include "annotate/passage.h"
#include "base/options.h"
#include "store/model_file.h"

/* An annotator's state is `state_size` zeroed bytes, read-only once open. Any function may
 * be null. */
typedef struct {
    const char *name; /* Also the part that its sections belong to. */
    size_t state_size;
    hld_status (*open)(void *state, const model_file *file, const hld_options *options,
                       const kernel_set *kernels, hld_error *err);
    void (*close)(void *state); /* Also after `open` has failed. */

    /* Fills streams below N_WORD_STREAMS, for unrelated words that the cache does not hold. */
    void (*annotate_words)(const void *state, passage *words);

    /* Fills the streams that depend on context. */
    void (*annotate_passage)(const void *state, passage *p);

    /* Reads the passage's text in its own way, and fills what is not a stream. `*scratch` is one
     * thread's own: null at first, and given to `free_scratch` at last. */
    hld_status (*annotate_text)(const void *state, void **scratch, passage *p, hld_error *err);
    void (*free_scratch)(void *scratch);

    /* What to call a value of one of its streams; null for the streams of others. */
    const char *(*label)(const void *state, stream_id id, uint32_t value);
} annotator_kind;

/* Annotates nothing. A model that names it reads a character at a time. */
extern const annotator_kind characters_annotator;

#define MAX_ANNOTATORS 8

typedef struct {
    const kernel_set *kernels;
    bool by_characters;
    size_t n;
    struct {
        const annotator_kind *kind;
        void *state;
    } at[MAX_ANNOTATORS];

    /* Unless null, whether a passage's streams are enough. */
    bool (*skims)(const void *context, passage *p);
    const void *context;
} annotator_chain;

/* Null where no annotator of the chain names that stream's values. */
const char *chain_label(const annotator_chain *chain, stream_id id, uint32_t value);

/* One thread's passage, and its cache of what depends on the word alone. */
typedef struct annotation_state annotation_state;

/* Null when out of memory. The chain must outlive it. */
annotation_state *annotation_state_new(const annotator_chain *chain);
void annotation_state_free(annotation_state *state);

/* The `has` of a vocabulary whose context is an annotation_state. */
bool annotation_knows_word(void *state, slice word);

/* Annotates up to PASSAGE_CAPACITY tokens. The passage lasts until the state's next call. */
passage *annotate(annotation_state *state, const char *text, const token *tokens, size_t n);

/* Whether an annotator has failed since the last call. Passages after a failure have only
 * their streams, so a caller need only ask when it has done with a text. */
hld_status annotation_check(annotation_state *state, hld_error *err);

#endif
