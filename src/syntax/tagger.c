#include "syntax/tagger.h"

#include <string.h>

#include "base/branchless.h"
#include "base/error.h"

const stage_layout stage_layouts[N_STAGES] = {
    [STAGE_GUESS] = {"guess.templates", "guess.rows", STREAM_GUESS},
    [STAGE_TAG] = {"tag.templates", "tag.rows", STREAM_TAG},
    [STAGE_DEP] = {"dep.templates", "dep.rows", STREAM_DEP},
};

enum {
    ROLE_IN_PHRASE = 1, /* Part of a noun phrase, or an adverb that the search for a head skips. */
    ROLE_VERB = 2,
    ROLE_LINK = 4 /* Opens or joins clauses. */
};

/* In a clause's two tags, for one that is not there. */
#define NO_TAG 0xFFu

void tagger_assign_roles(tagger *t)
{
    static const struct {
        const char *universal_tag;
        uint8_t role;
    } roles[] = {
        {"DET", ROLE_IN_PHRASE},   {"ADJ", ROLE_IN_PHRASE}, {"NOUN", ROLE_IN_PHRASE},
        {"PROPN", ROLE_IN_PHRASE}, {"NUM", ROLE_IN_PHRASE}, {"ADV", ROLE_IN_PHRASE},
        {"VERB", ROLE_VERB},       {"AUX", ROLE_VERB},      {"SCONJ", ROLE_LINK},
        {"CCONJ", ROLE_LINK},      {"PUNCT", ROLE_LINK},    {"PART", ROLE_LINK},
    };
    for (size_t tag = 0; tag < MAX_LABELS; tag++)
        for (size_t i = 0; i < COUNT_OF(roles); i++)
            if (strcmp(t->universal_tags[tag], roles[i].universal_tag) == 0)
                t->roles[tag] = roles[i].role;
}

/* A clause is the nearest verb's tag, above the tag of the nearest link on this side of it. */
static uint32_t extend_clause(uint32_t clause, uint32_t tag, uint32_t role)
{
    clause = pick(role & ROLE_LINK, (clause & ~NO_TAG) | tag, clause);
    return pick(role & ROLE_VERB, tag << 8 | NO_TAG, clause);
}

/* A label often hangs on a word outside any window. These streams stand in for the parse. */
static void look_around(const tagger *t, passage *p)
{
    const uint32_t *tags = stream_of(p, STREAM_TAG), *words = stream_of(p, STREAM_LOWER);
    const uint32_t no_clause = NO_TAG << 8 | NO_TAG;

    uint32_t tag_before = NO_TAG, word_before = 0, clause = no_clause;
    for (size_t i = 0; i < p->n; i++) {
        uint32_t role = t->roles[tags[i]];
        clause = pick(p->tokens[i].flags & TOKEN_STARTS_SENTENCE, no_clause, clause);
        stream_of(p, STREAM_TAG_BEFORE)[i] = tag_before;
        stream_of(p, STREAM_WORD_BEFORE)[i] = word_before;
        stream_of(p, STREAM_CLAUSE)[i] = clause;
        tag_before = pick(role & ROLE_IN_PHRASE, tag_before, tags[i]);
        word_before = pick(role & ROLE_IN_PHRASE, word_before, words[i]);
        clause = extend_clause(clause, tags[i], role);
    }

    uint32_t tag_after = NO_TAG;
    clause = no_clause;
    for (size_t i = p->n; i-- > 0;) {
        uint32_t role = t->roles[tags[i]];
        stream_of(p, STREAM_TAG_AFTER)[i] = tag_after;
        stream_of(p, STREAM_NEXT_VERB)[i] = clause;
        tag_after = pick(role & ROLE_IN_PHRASE, tag_after, tags[i]);
        clause = extend_clause(clause, tags[i], role);
        clause = pick(p->tokens[i].flags & TOKEN_STARTS_SENTENCE, no_clause, clause);
    }
}

void tagger_hash_features(const tagger *t, stage_id stage, passage *p)
{
    if (stage == STAGE_DEP)
        look_around(t, p);
    templates_hash(p, &t->stages[stage].templates, t->kernels);
}

void tagger_run_stage(const tagger *t, stage_id stage, passage *p)
{
    const tagger_stage *s = &t->stages[stage];
    tagger_hash_features(t, stage, p);
    t->kernels->best_labels(stream_of(p, stage_layouts[stage].output), s->rows,
                            (const uint32_t *)p->hashes, s->row_mask, COUNT_OF(p->hashes[0]),
                            s->templates.n, p->n);
}

/* Names are stored with a space after each. Those left over stay "_". */
static hld_status open_names(label_names names, const model_file *file, const char *field,
                             hld_error *err)
{
    const char *text;
    TRY(model_file_text(&text, file, tagger_annotator.name, field, err));
    slice rest = slice_of(text);
    for (size_t i = 0; i < MAX_LABELS; i++) {
        slice name = rest.n > 0 ? slice_take(&rest, ' ') : slice_of("_");
        if (name.n >= LABEL_SIZE)
            return fail_damaged(err, file, tagger_annotator.name, field);
        memcpy(names[i], name.at, name.n);
    }
    return HLD_OK;
}

static hld_status open_tagger(void *state, const model_file *file, const hld_options *,
                              const kernel_set *kernels, hld_error *err)
{
    tagger *t = state;
    t->kernels = kernels;
    for (stage_id id = 0; id < N_STAGES; id++) {
        tagger_stage *stage = &t->stages[id];
        const void *rows;
        TRY(templates_open(&stage->templates, file, tagger_annotator.name,
                           stage_layouts[id].templates_field, stage_layouts[id].output, err));
        TRY(model_file_table(&rows, &stage->row_mask, file, tagger_annotator.name,
                             stage_layouts[id].rows_field, SECTION_I8, ROW_WIDTH, err));
        stage->rows = rows;
    }
    TRY(open_names(t->tags, file, "tags", err));
    TRY(open_names(t->universal_tags, file, "universal-tags", err));
    TRY(open_names(t->deps, file, "deps", err));
    tagger_assign_roles(t);
    return HLD_OK;
}

static void annotate_words(const void *state, passage *words)
{
    tagger_run_stage(state, STAGE_GUESS, words);
}

static void annotate_passage(const void *state, passage *p)
{
    tagger_run_stage(state, STAGE_TAG, p);
    tagger_run_stage(state, STAGE_DEP, p);
}

static const char *label(const void *state, stream_id id, uint32_t value)
{
    const tagger *t = state;
    if (id == STREAM_TAG)
        return t->tags[value % MAX_LABELS];
    return id == STREAM_DEP ? t->deps[value % MAX_LABELS] : nullptr;
}

const annotator_kind tagger_annotator = {.name = "tagger",
                                         .state_size = sizeof(tagger),
                                         .open = open_tagger,
                                         .annotate_words = annotate_words,
                                         .annotate_passage = annotate_passage,
                                         .label = label};
