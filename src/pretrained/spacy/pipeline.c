#include "pretrained/spacy/pipeline.h"

typedef enum {
    TOK2VEC,
    TAGGER,
    MORPHOLOGIZER,
    PARSER,
    ATTRIBUTE_RULER,
    N_COMPONENTS
} component;

static const char *const component_names[N_COMPONENTS] = {"tok2vec", "tagger", "morphologizer",
                                                          "parser", "attribute_ruler"};

static component component_named(slice name)
{
    component c = 0;
    while (c < N_COMPONENTS && !slice_is(name, component_names[c]))
        c++;
    return c;
}

/* Other components are skipped, which is safe only if they cannot change what these see. */
static hld_status read_components(bool has[N_COMPONENTS], spacy_folder *f)
{
    json_object *meta = nullptr;
    TRY(folder_read_json(&meta, f, "meta.json"));
    json_object *names = json_member(meta, "pipeline");
    slice barrier = {nullptr, 0}; /* The first component that none of these may follow. */
    for (size_t i = 0; i < json_length(names); i++) {
        slice name = json_text(json_item(names, i));
        component c = component_named(name);
        if (c < N_COMPONENTS && barrier.n > 0)
            return fail_unsupported(f, "it runs '%.*s' before its %s", QUOTED(barrier), name.at);
        if (c < N_COMPONENTS)
            has[c] = true;
        bool is_harmless = slice_is(name, "lemmatizer") || slice_is(name, "ner");
        if (c >= ATTRIBUTE_RULER && !is_harmless && barrier.n == 0)
            barrier = name;
    }
    if (!has[TOK2VEC] || !has[PARSER])
        return fail_unsupported(f, "its pipeline has no %s", has[TOK2VEC] ? "parser" : "tok2vec");
    return HLD_OK;
}

static hld_status read_pipeline(spacy_model *m, spacy_folder *f, matrix_precision precision)
{
    bool has[N_COMPONENTS] = {false};
    if (!label_names_init(&m->labels))
        return fail_memory(f->err);
    TRY(read_components(has, f));
    f->digest = 0; /* All that mattered in that file shows in which others are read. */
    TRY(spacy_tokeniser_read(&m->tokeniser, f));
    TRY(tok2vec_read(&m->tok2vec, f, precision));
    size_t width = m->tok2vec.embedding.width;
    if (has[TAGGER])
        TRY(classifier_read(&m->classifiers[m->n_classifiers++], SPACY_TAG, &m->labels, f, width));
    if (has[MORPHOLOGIZER])
        TRY(classifier_read(&m->classifiers[m->n_classifiers++], SPACY_POS, &m->labels, f, width));
    TRY(parser_read(&m->parser, &m->labels, f, width, precision));
    if (has[ATTRIBUTE_RULER])
        TRY(ruler_read(&m->ruler, &m->labels, f));
    m->digest = f->digest;
    return HLD_OK;
}

hld_status spacy_open(spacy_model **out, const char *folder, matrix_precision precision,
                      hld_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return fail_memory(err);
    spacy_folder f = {.path = folder, .err = err};
    hld_status status = read_pipeline(*out, &f, precision);
    folder_close(&f);
    if (status != HLD_OK) {
        spacy_close(*out);
        *out = nullptr;
    }
    return status;
}

void spacy_close(spacy_model *model)
{
    if (!model)
        return;
    label_names_free(&model->labels);
    spacy_tokeniser_free(&model->tokeniser);
    tok2vec_free(&model->tok2vec);
    for (size_t i = 0; i < model->n_classifiers; i++)
        classifier_free(&model->classifiers[i]);
    parser_free(&model->parser);
    ruler_free(&model->ruler);
    free(model);
}

uint64_t spacy_digest(const spacy_model *model)
{
    return model->digest;
}

size_t spacy_label_count(const spacy_model *model, spacy_label_kind kind)
{
    return string_set_count(&model->labels.of[kind]);
}

const char *spacy_label(const spacy_model *model, spacy_label_kind kind, size_t id)
{
    return string_set_get(&model->labels.of[kind], id).at;
}
