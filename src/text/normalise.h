/* Clean text: NFKC, straight quotes, nothing invisible, no look-alike letters, no word broken over
 * two lines, "--" for a long dash; with offsets kept. */
#ifndef HLD_TEXT_NORMALISE_H
#define HLD_TEXT_NORMALISE_H

#include "text/hyphens.h"
#include "text/lookalikes.h"

/* NUL bytes after the clean text, so that the tokeniser and its kernel may look ahead. */
#define CLEAN_PADDING 128

/* One stretch that changed. Between edits, the clean text and its source are the same bytes. */
typedef struct {
    uint32_t clean_start, clean_end, source_start, source_end;
} text_edit;

typedef enum {
    NOT_SURVEYED,
    HONEST,
    DISGUISE
} survey;

/* A zeroed one is ready, and keeps its memory from text to text. */
typedef struct {
    bool by_characters; /* Set it to read the text so, with Chinese stops and quotes as ASCII ones.
                         */

    buffer bytes;
    ARRAY(text_edit) edits;
    size_t hidden_characters, lookalike_letters;
    lookalikes lookalikes;
    hyphen_finder hyphens;
    survey dotless_i, narrow_spaces;
} clean_text;

/* Refuses a text that is too long, is not UTF-8 or holds a NUL. Needs unicode_prepare. */
hld_status normalise(clean_text *clean, slice source, hld_error *err);

/* Refuses the same bytes, in the same words. */
hld_status check_utf8(slice text, hld_error *err);

/* The bytes of the source that gave the clean bytes from `start` up to `end`. */
hld_token source_range(const clean_text *clean, size_t start, size_t end);

void clean_text_free(clean_text *clean);

#define LONE_SURROGATE "the text holds half of a surrogate pair, which is no character"

#endif
