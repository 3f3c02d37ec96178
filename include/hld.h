/* hld: tells whether a text was written by a language model, and shows the evidence.
 *
 *     hld_error err;
 *     hld_model *model = NULL;
 *     hld_scorer *scorer = NULL;
 *     const hld_result *result = NULL;
 *
 *     if (hld_model_open(NULL, NULL, &model, &err) ||
 *         hld_scorer_new(model, NULL, &scorer, &err) ||
 *         hld_score(scorer, text, strlen(text), &result, &err))
 *         fprintf(stderr, "%s\n", err.message);
 *     else
 *         printf("%s %g\n", hld_verdict_name(result->verdict), result->score);
 *     hld_scorer_free(scorer);
 *     hld_model_close(model);
 *
 * The library never prints or exits. Every `err` may be NULL, and so may the argument of every
 * function that frees a handle. Structs that the library hands out may gain members at their end.
 */
#ifndef HLD_H
#define HLD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HLD_API __attribute__((visibility("default")))

/* The most bytes in one text, or in one row of a JSON input. */
#define HLD_MAX_TEXT_BYTES ((size_t)128 << 20)

/* The library's version, such as "0.1.0". */
HLD_API const char *hld_version(void);

/* ---- Errors ---- */

typedef enum {
    HLD_OK = 0,
    HLD_ERR_ARGUMENT, /* A wrong call: an unknown option, a value out of range. */
    HLD_ERR_MEMORY,
    HLD_ERR_IO,        /* A file could not be opened, read or written. */
    HLD_ERR_INPUT,     /* A text or a data set cannot be used. */
    HLD_ERR_MODEL,     /* Not a model file, or a damaged one. */
    HLD_ERR_VERSION,   /* A model file from a later release. */
    HLD_ERR_STOPPED,   /* A callback asked to stop. */
    HLD_ERR_NOT_PULLED /* A pretrained part is not in the cache; hld_pull fetches it. */
} hld_status;

typedef struct {
    hld_status code;
    char message[512]; /* The cause and, where there is one, the remedy. May quote the input. */
} hld_error;

/* Copies a message or a file name with its control codes spelled out, so that it is safe to show
 * on a terminal. Cuts and counts as snprintf does. */
HLD_API size_t hld_escape(char *out, size_t size, const char *text);

/* ---- Options ---- */

/* Named settings, spelled as the command's flags without their dashes. A function reads those
 * that apply to it, and takes NULL for the defaults. Share freely once set. */
typedef struct hld_options hld_options;

HLD_API hld_status hld_options_new(hld_options **out, hld_error *err);
HLD_API void hld_options_free(hld_options *options);

/* Checks and copies `value`. A switch takes "true" or "false". */
HLD_API hld_status hld_options_set(hld_options *options, const char *name, const char *value,
                                   hld_error *err);

/* ---- Models ---- */

typedef struct hld_model hld_model; /* Read-only once open; share it freely. */

/* The shipped models that are opened when none is named: English first, then the other languages.
 */
#define HLD_DEFAULT_MODEL "en-fast"
#define HLD_DEFAULT_MODELS HLD_DEFAULT_MODEL ",zh-fast"

/* Opens a shipped model by name ("en-fast", "zh-fast" or "en-deep") or a model file by path.
 * Several, with commas between, each take the texts in their own language; NULL means
 * HLD_DEFAULT_MODELS. A model with pretrained parts reads the options "syntax", "encoder", "lm",
 * "observer" and "cache-size", and a deep one "cascade". It never uses the network.
 *
 * The file is read whole, so it may be replaced at any time. With the switch "share-model", a
 * shipped model or a file without write permission is mapped instead, so that processes share one
 * copy: replace such a file by renaming, never by writing into it. */
HLD_API hld_status hld_model_open(const char *name, const hld_options *options, hld_model **out,
                                  hld_error *err);
HLD_API void hld_model_close(hld_model *model);

/* The next of the models that were opened together, or NULL. It belongs to the first. */
HLD_API const hld_model *hld_model_next(const hld_model *model);

/* These strings belong to the model. The id is its name and a digest, as "en-fast@1f3a9c". */
HLD_API const char *hld_model_id(const hld_model *model);
HLD_API size_t hld_model_level_count(const hld_model *model);
HLD_API const char *hld_model_level_name(const hld_model *model, size_t level);

/* ---- Scoring one text ---- */

typedef enum {
    HLD_CANNOT_ASSESS,
    HLD_NO_EVIDENCE, /* Not a certificate that a person wrote the text. */
    HLD_MIXED,
    HLD_MACHINE
} hld_verdict;

/* "cannot-assess", "no-evidence", "mixed" or "machine". */
HLD_API const char *hld_verdict_name(hld_verdict verdict);

/* Offsets are bytes of the text as given, and `end` is one past the last. */
typedef struct {
    size_t start, end;
    double score;
} hld_span;

typedef struct {
    size_t start, end;
} hld_token;

/* A text is scored in passages of about 512 tokens, each as a text of its own. */
typedef struct {
    size_t start, end;
    double score;
    const double *levels; /* [n_levels], summing to `score`. */
} hld_passage;

typedef enum {
    HLD_QUOTATION,
    HLD_REFERENCES,
    HLD_CODE,
    HLD_TABLE,
    HLD_IGNORED /* It matches the option "ignore-text". */
} hld_omission_kind;

/* A stretch that is not the author's running prose, and is left out of the score. */
typedef struct {
    size_t start, end;
    hld_omission_kind kind;
} hld_omission;

/* "quotation", "references", "code", "table" or "ignored". */
HLD_API const char *hld_omission_name(hld_omission_kind kind);

typedef struct {
    hld_verdict verdict;
    const char *reason;   /* Why the verdict is cannot-assess, or NULL. */
    double score;         /* Log-odds, higher for machine text. Finite, whatever the verdict. */
    double probability;   /* Of machine text, at equal priors. */
    double threshold;     /* The score over which a text of this length is flagged as a whole. */
    const char *language; /* The model's language, or NULL if the text is not seen to be in it. */
    size_t words;         /* In Chinese, each character counts as one. */

    size_t n_levels;
    const double *levels;   /* [n_levels], summing to `score`. */
    const double *features; /* [n_levels] each level's own score; in a cascade, as `levels`. */

    double machine_fraction; /* The share of the words that lie in `spans`. */
    size_t n_spans;
    const hld_span *spans; /* [n_spans] flagged passages, in order. */

    double omitted_fraction; /* The share of the text that lies in `omissions`. */
    size_t n_omissions;
    const hld_omission *omissions; /* [n_omissions] in order. */

    size_t hidden_characters; /* Invisible characters undone before scoring. */
    size_t lookalike_letters; /* Letters of other scripts that were read as Latin ones. */

    /* With the option "explain"; otherwise n_tokens and n_sentences are 0. */
    size_t n_tokens;
    const hld_token *tokens; /* [n_tokens] */
    const double *evidence;  /* [n_levels][n_tokens]; each row sums to that level's score. */
    size_t n_sentences;
    const hld_token *sentences; /* [n_sentences] */

    /* [n_levels] the weights that MHFD gave its groups, summing to 1; NULL for other methods. */
    const double *attention;

    /* With the option "explain"; otherwise n_passages is 0. */
    size_t n_passages;
    const hld_passage *passages; /* [n_passages] in order. */

    /* The one that scored it, of those that were opened together; NULL if none could. */
    const hld_model *model;
} hld_result;

typedef struct hld_scorer hld_scorer; /* Scratch memory; one thread at a time. */

/* Reads the options "fpr", "explain" and "ignore-text". The model must outlive the scorer. */
HLD_API hld_status hld_scorer_new(const hld_model *model, const hld_options *options,
                                  hld_scorer **out, hld_error *err);
HLD_API void hld_scorer_free(hld_scorer *scorer);

/* Scores `len` bytes of UTF-8; no terminator is needed. `*out` belongs to the scorer and lasts
 * until its next call. A text that is too long or not UTF-8 gives HLD_ERR_INPUT. */
HLD_API hld_status hld_score(hld_scorer *scorer, const char *text, size_t len,
                             const hld_result **out, hld_error *err);

/* ---- Jobs over files ---- */

/* How far a job has got. The counts are those of the stage. */
typedef struct {
    const char *stage;  /* Such as "scoring" or "fitting". */
    uint64_t done;      /* Units of work, out of `total`. */
    uint64_t total;     /* 0 where it is not known. */
    uint64_t documents; /* 0 in a stage that does not read any. */
} hld_progress;

/* A job's way to its caller. Calls come from any thread, one at a time. `write` and `progress`
 * return 0 to go on; anything else ends the job with HLD_ERR_STOPPED. Any member may be NULL. */
typedef struct {
    int (*write)(void *context, const char *bytes, size_t len); /* Results, in input order. */
    int (*progress)(void *context, const hld_progress *progress);
    /* Each takes one line that is safe to show on a terminal. A fault names an input that was not
     * read, in jobs whose results have no place for it. */
    void (*note)(void *context, const char *message);
    void (*fault)(void *context, const char *message);
    void *context;
} hld_sink;

/* An input that is held in memory, and read as a file of that name would be. */
typedef struct {
    const char *name;
    const char *bytes; /* [len] */
    size_t len;
} hld_file;

/* What a job reads and where it reports. Each input is a file, a folder, or "-" for standard
 * input. An input or row that cannot be read does not end the job: it is reported, and counted
 * in `unreadable`. */
typedef struct {
    const char *const *inputs; /* [n_inputs] */
    size_t n_inputs;
    const hld_file *files; /* [n_files], read after the inputs. */
    size_t n_files;
    const hld_options *options;
    hld_sink sink;
    uint64_t unreadable; /* Set by the job. */
} hld_job;

/* Writes one result for each document. */
HLD_API hld_status hld_detect(const hld_model *model, hld_job *caller, hld_error *err);

/* Writes the text of each document, as hld_detect scores it. Needs no model. */
HLD_API hld_status hld_extract(hld_job *caller, hld_error *err);

/* Writes each document's tokens, tags and dependency labels as CoNLL-U. With the option "syntax"
 * they come from that spaCy pipeline, with heads, and `model` may be NULL. */
HLD_API hld_status hld_annotate(const hld_model *model, hld_job *caller, hld_error *err);

/* Writes how well the model separates labelled documents. */
HLD_API hld_status hld_evaluate(const hld_model *model, hld_job *caller, hld_error *err);

/* Writes what the model is made of and how it was trained. Reads no inputs. */
HLD_API hld_status hld_describe(const hld_model *model, hld_job *caller, hld_error *err);

/* Writes a copy of the model whose thresholds are fitted to the documents, which people wrote and
 * the model was not trained on. Refuses an "fpr" that their number cannot support. */
HLD_API hld_status hld_calibrate(const hld_model *model, hld_job *caller, hld_error *err);

/* Fits a model to labelled documents, and writes its file. */
HLD_API hld_status hld_train(hld_job *caller, hld_error *err);

/* Fetches the pretrained models that the inputs name from the Hugging Face hub into the user's
 * cache, and writes their folders. An input that is a model of hld's, such as "en-deep", stands for
 * its parts. The only function that uses the network. */
HLD_API hld_status hld_pull(hld_job *caller, hld_error *err);

/* Writes the result of scoring `text` to the sink, in the option "format": table, jsonl, or html
 * for a fragment of a page. */
HLD_API hld_status hld_render(const hld_model *model, const hld_result *result, const char *text,
                              size_t len, const hld_options *options, hld_sink sink,
                              hld_error *err);

/* ---- Scoring many texts in memory ---- */

typedef struct {
    const char *bytes; /* UTF-8; no terminator is needed. */
    size_t len;
    const char *fault; /* Unless NULL, why the row has no text; its result gives this reason. */
} hld_text;

typedef struct hld_batch hld_batch; /* A scorer for each of its threads; one caller at a time. */

/* Reads the options "fpr", "threads" and "ignore-text". The model must outlive the batch. Threads
 * run only during hld_batch_score, so a process may fork between calls. */
HLD_API hld_status hld_batch_new(const hld_model *model, const hld_options *options,
                                 hld_batch **out, hld_error *err);
HLD_API void hld_batch_free(hld_batch *batch);

/* Gives one result for each text, without explanations. `*out` is [n_texts], belongs to the batch
 * and lasts until its next call. A text that cannot be read fails nothing: its result has a reason,
 * no levels, and NaN for its score. Of `sink`, which may be NULL, only `progress` is called, and
 * only on the calling thread. */
HLD_API hld_status hld_batch_score(hld_batch *batch, const hld_text *texts, size_t n_texts,
                                   const hld_sink *sink, const hld_result **out, hld_error *err);

#ifdef __cplusplus
}
#endif

#endif
