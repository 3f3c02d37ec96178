#include "train/fit_tagger.h"

#include <stdio.h>

#include "annotate/spelling.h"
#include "base/error.h"
#include "train/perceptron.h"
#include "train/treebank.h"

#define MIN_TOKENS 100
#define FEWEST_ROWS 256
#define HOLD_OUT_EVERY 40

typedef struct {
    const char *templates;
    size_t most_rows;
} stage_design;

static const stage_design for_words[N_STAGES] = {
    [STAGE_GUESS] = {"form, lower, shape, prefix, suffix2 shape, suffix3, suffix4", 1 << 14},
    [STAGE_TAG] = {"form, suffix3 shape, lower[-1] guess, guess lower[1], guess[-1] lower, "
                   "lower guess[1], guess[-2] guess[-1] guess, guess guess[1] guess[2]",
                   1 << 14},
    [STAGE_DEP] = {"lower tag, lower[-1] tag tag[1], tag[-2] tag[-1] tag, tag tag[1] tag[2], "
                   "tag-before tag tag[1] tag-after, word-before tag, clause tag, "
                   "tag tag-after next-verb",
                   1 << 14},
};

/* A character means little without its neighbours. */
static const stage_design for_characters[N_STAGES] = {
    [STAGE_GUESS] = {"form, shape", 1 << 13},
    [STAGE_TAG] = {"form, lower[-1] lower, lower lower[1], lower[-1] guess, guess lower[1], "
                   "guess[-2] guess[-1] guess, guess guess[1] guess[2]",
                   1 << 15},
    [STAGE_DEP] =
        {"lower tag, lower[-1] lower, lower lower[1], tag[-2] tag[-1] tag, tag tag[1] tag[2], "
         "tag-before tag[-1] tag tag-after, clause tag next-verb",
         1 << 15},
};

typedef struct {
    const stage_design *designs; /* [N_STAGES] */
    treebank bank;
    tagger tagger;
    passage passage;
    int8_t *tables[N_STAGES];
    ARRAY(uint32_t) rows;
    ARRAY(uint8_t) labels;
} trainer;

/* Annotates the passage that starts at token `first`, with the stages before `stop`. */
static passage *annotate_until(trainer *t, size_t first, stage_id stop)
{
    const token *tokens = t->bank.tokens.at + first;
    passage_start(&t->passage, t->bank.text.at, tokens,
                  passage_length(tokens, t->bank.tokens.n - first));
    spelling_annotator.annotate_words(nullptr, &t->passage);
    for (stage_id stage = 0; stage < stop; stage++)
        tagger_run_stage(&t->tagger, stage, &t->passage);
    return &t->passage;
}

static bool is_held_out(size_t passage_index)
{
    return passage_index % HOLD_OUT_EVERY == HOLD_OUT_EVERY - 1;
}

static bool collect_examples(trainer *t, stage_id stage)
{
    const tagger_stage *s = &t->tagger.stages[stage];
    if (!array_reserve(&t->rows, t->bank.tokens.n * s->templates.n) ||
        !array_reserve(&t->labels, t->bank.tokens.n))
        return false;
    t->rows.n = t->labels.n = 0;
    for (size_t first = 0, index = 0; first < t->bank.tokens.n; first += t->passage.n, index++) {
        passage *p = annotate_until(t, first, stage);
        tagger_hash_features(&t->tagger, stage, p);
        for (size_t i = 0; i < p->n && !is_held_out(index); i++) {
            token_labels given = t->bank.labels.at[first + i];
            t->labels.at[t->labels.n++] = stage == STAGE_DEP ? given.dep : given.tag;
            for (size_t f = 0; f < s->templates.n; f++)
                t->rows.at[t->rows.n++] = p->hashes[f][i] & s->row_mask;
        }
    }
    return true;
}

static hld_status fit_stage(model_writer *writer, trainer *t, stage_id stage, hld_error *err)
{
    tagger_stage *s = &t->tagger.stages[stage];
    const stage_layout *layout = &stage_layouts[stage];
    size_t n_rows = FEWEST_ROWS;
    while (n_rows < MIN(t->bank.tokens.n, t->designs[stage].most_rows))
        n_rows *= 2;
    TRY(templates_parse(&s->templates, t->designs[stage].templates, layout->output, err));
    s->row_mask = (uint32_t)n_rows - 1;
    s->rows = t->tables[stage] = malloc(n_rows * ROW_WIDTH);
    if (!s->rows || !collect_examples(t, stage))
        return fail_memory(err);

    const perceptron_problem problem = {
        .rows = t->rows.at,
        .labels = t->labels.at,
        .n_examples = t->labels.n,
        .n_features = s->templates.n,
        .n_rows = n_rows,
        .n_labels = string_set_count(stage == STAGE_DEP ? &t->bank.deps : &t->bank.tags)};
    if (!perceptron_fit(t->tables[stage], &problem))
        return fail_memory(err);
    model_writer_add_text(writer, tagger_annotator.name, layout->templates_field,
                          t->designs[stage].templates);
    model_writer_add(writer, tagger_annotator.name, layout->rows_field, SECTION_I8, s->rows,
                     n_rows * ROW_WIDTH);
    return HLD_OK;
}

static void name_labels(trainer *t)
{
    const treebank *bank = &t->bank;
    for (size_t tag = 0; tag < string_set_count(&bank->tags); tag++) {
        size_t usual = 0;
        for (size_t other = 1; other < MAX_LABELS; other++)
            usual = bank->tag_pairs[tag][other] > bank->tag_pairs[tag][usual] ? other : usual;
        snprintf(t->tagger.tags[tag], LABEL_SIZE, "%s", string_set_get(&bank->tags, tag).at);
        snprintf(t->tagger.universal_tags[tag], LABEL_SIZE, "%s",
                 string_set_get(&bank->universal_tags, usual).at);
    }
    for (size_t dep = 0; dep < string_set_count(&bank->deps); dep++)
        snprintf(t->tagger.deps[dep], LABEL_SIZE, "%s", string_set_get(&bank->deps, dep).at);
    tagger_assign_roles(&t->tagger);
}

static void add_names(model_writer *writer, const char *field, label_names names)
{
    char text[MAX_LABELS * LABEL_SIZE + 1] = "";
    for (size_t i = 0, used = 0; i < MAX_LABELS && *names[i]; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", i ? " " : "", names[i]);
    model_writer_add_text(writer, tagger_annotator.name, field, text);
}

static void add_agreement(model_writer *writer, trainer *t)
{
    size_t n = 0, same_tags = 0, same_deps = 0;
    for (size_t first = 0, index = 0; first < t->bank.tokens.n; first += t->passage.n, index++) {
        passage *p = annotate_until(t, first, is_held_out(index) ? N_STAGES : STAGE_GUESS);
        for (size_t i = 0; i < p->n && is_held_out(index); i++, n++) {
            same_tags += stream_of(p, STREAM_TAG)[i] == t->bank.labels.at[first + i].tag;
            same_deps += stream_of(p, STREAM_DEP)[i] == t->bank.labels.at[first + i].dep;
        }
    }
    char text[200] = "not measured: too few tokens to hold any out";
    if (n > 0)
        snprintf(text, sizeof text,
                 "%.1f%% of tags and %.1f%% of labels, on %zu tokens held out of %zu",
                 100.0 * (double)same_tags / (double)n, 100.0 * (double)same_deps / (double)n, n,
                 t->bank.tokens.n);
    model_writer_add_text(writer, tagger_annotator.name, "agreement", text);
}

static hld_status fit(model_writer *writer, trainer *t, const char *path, hld_error *err)
{
    TRY(kernels_choose(&t->tagger.kernels, err));
    TRY(treebank_read(&t->bank, path, t->designs == for_characters, err));
    if (t->bank.tokens.n < MIN_TOKENS)
        return fail(err, HLD_ERR_INPUT, "%s has %zu words, and a tagger needs at least %d", path,
                    t->bank.tokens.n, MIN_TOKENS);
    if (string_set_count(&t->bank.tags) < 2 || string_set_count(&t->bank.deps) < 2)
        return fail(err, HLD_ERR_INPUT, "%s needs tags, in XPOS or UPOS, and labels, in DEPREL",
                    path);
    name_labels(t);
    for (stage_id stage = 0; stage < N_STAGES; stage++)
        TRY(fit_stage(writer, t, stage, err));
    add_names(writer, "tags", t->tagger.tags);
    add_names(writer, "universal-tags", t->tagger.universal_tags);
    add_names(writer, "deps", t->tagger.deps);
    add_agreement(writer, t);
    return HLD_OK;
}

hld_status fit_tagger(model_writer *writer, const char *conllu_path, bool by_characters,
                      hld_error *err)
{
    trainer *t = calloc(1, sizeof *t);
    if (!t)
        return fail_memory(err);
    t->designs = by_characters ? for_characters : for_words;
    hld_status status = fit(writer, t, conllu_path, err);
    treebank_free(&t->bank);
    for (size_t stage = 0; stage < N_STAGES; stage++)
        free(t->tables[stage]);
    free(t->rows.at);
    free(t->labels.at);
    free(t);
    return status;
}
