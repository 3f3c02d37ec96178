#include "pretrained/spacy/classifier.h"

#include "pretrained/spacy/ids.h"

#define MAX_CLASSES 8192

static hld_status add_class(word_classifier *c, label_names *names, slice name, spacy_folder *f)
{
    uint8_t label = 0;
    if (c->labels.n == MAX_CLASSES)
        return fail_unsupported(f, "it has over %d classes", MAX_CLASSES);
    TRY(label_names_add(&label, names, c->kind, name, f));
    return array_push(&c->labels, label) ? HLD_OK : fail_memory(f->err);
}

static hld_status read_tags(word_classifier *c, label_names *names, spacy_folder *f)
{
    json_object *settings = nullptr;
    TRY(folder_read_json(&settings, f, "tagger/cfg"));
    json_object *tags = json_member(settings, "labels");
    for (size_t i = 0; i < json_length(tags); i++)
        TRY(add_class(c, names, json_text(json_item(tags, i)), f));
    return HLD_OK;
}

static hld_status read_parts_of_speech(word_classifier *c, label_names *names, spacy_folder *f)
{
    json_object *settings = nullptr;
    TRY(folder_read_json(&settings, f, "morphologizer/cfg"));
    json_object *classes = json_member(settings, "labels_morph");
    if (!json_object_is_type(classes, json_type_object))
        return HLD_OK;
    json_object_iter entry;
    json_object_object_foreachC(classes, entry)
    {
        size_t id = 0;
        json_object *pos = json_member(json_member(settings, "labels_pos"), entry.key);
        bool has_pos = json_count(&id, pos, SYMBOL_LAST_POS) && id >= SYMBOL_FIRST_POS;
        TRY(add_class(c, names, slice_of(has_pos ? spacy_symbol_name(id) : ""), f));
    }
    return HLD_OK;
}

hld_status classifier_read(word_classifier *c, spacy_label_kind kind, label_names *names,
                           spacy_folder *f, size_t width)
{
    static const char *const known[] = {"tok2vec-listener", "softmax", nullptr};
    c->kind = kind;
    TRY(kind == SPACY_TAG ? read_tags(c, names, f) : read_parts_of_speech(c, names, f));
    if (c->labels.n == 0)
        return fail_damaged(f, "it lists no labels");
    network net;
    TRY(network_read(&net, f, kind == SPACY_TAG ? "tagger/model" : "morphologizer/model", known));
    const layer_name layer = {"softmax", 0};
    size_t shape[] = {c->labels.n, width};
    float *values = nullptr, *bias = nullptr;
    TRY(network_tensor(&values, shape, 2, &net, layer, "W"));
    TRY(network_tensor(&bias, shape, 1, &net, layer, "b"));
    return fixed_matrix_new(&c->weights, values, bias, c->labels.n, width, PRECISION_FP32, f->err);
}

void classifier_free(word_classifier *c)
{
    free(c->labels.at);
    fixed_matrix_free(c->weights);
}

hld_status classify_words(spacy_token *tokens, const word_classifier *c, const float *vectors,
                          size_t n, float *scores, multiplier *m, hld_error *err)
{
    TRY(matrix_multiply(scores, m, c->weights, vectors, n, err));
    for (size_t i = 0; i < n; i++, scores += c->labels.n)
        *label_of(&tokens[i], c->kind) = c->labels.at[best_score(scores, c->labels.n)];
    return HLD_OK;
}
