/* Python's regular expressions, run by PCRE2. Every subject must be valid UTF-8. */
#ifndef HLD_PRETRAINED_SPACY_REGEX_H
#define HLD_PRETRAINED_SPACY_REGEX_H

#include "pretrained/spacy/folder.h"

typedef struct pcre2_real_code_8 python_regex; /* Read-only; null matches nothing. */
typedef struct regex_runner regex_runner;      /* One thread at a time. */

/* Reads the member `name` of `patterns`. `*out` is null where that is not text. */
hld_status python_regex_read(python_regex **out, spacy_folder *f, packed patterns, const char *name,
                             bool at_start_only);
void python_regex_free(python_regex *regex);

regex_runner *regex_runner_new(void); /* Null when out of memory. */
void regex_runner_free(regex_runner *runner);

typedef struct {
    size_t start, end;
} regex_match;

/* The first match from the byte `from` on. With `advance`, it may not be an empty one right there.
 */
bool regex_find(regex_match *out, regex_runner *runner, const python_regex *regex, slice subject,
                size_t from, bool advance);

/* Whether a search has run out of steps or stack since this was last asked. */
bool regex_gave_up(regex_runner *runner);

#endif
