/* The whole loss's gradients against finite differences, with dropout, on tiny encoders. */
#include "pretrained/scratch.h"

#include "base/random.h"
#include "pretrained/deep/lessons.h"
#include "pretrained/mhfd/learner.h"

enum {
    N_IDS = 12,
    WIDTH = 8,
    INNER = 10,
    POSITIONS = 30,
    N_EXAMPLES = 4,
    MOST_PIECES = 40, /* Two windows. */
    N_FIXED = N_SYNTACTIC + N_STATISTICAL
};

typedef struct {
    buffer header, body;
    uint64_t random;
} weights_file;

static void add_tensor(weights_file *f, const char *name, size_t n_rows, size_t n_columns)
{
    size_t start = f->body.n;
    for (size_t i = 0; i < n_rows * MAX(n_columns, 1); i++) {
        float value = (float)(0.4 * random_normal(&f->random) + !!strstr(name, "Norm.weight"));
        buffer_add(&f->body, &value, sizeof value);
    }
    buffer_printf(&f->header, "%c\"%s\":{\"dtype\":\"F32\",\"shape\":[%zu%s%.0zu],",
                  start ? ',' : '{', name, n_rows, n_columns ? "," : "", n_columns);
    buffer_printf(&f->header, "\"data_offsets\":[%zu,%zu]}", start, f->body.n);
}

static void add_module(weights_file *f, const char *scope, const char *module, const char *ending,
                       size_t n_out, size_t n_in)
{
    char name[128];
    snprintf(name, sizeof name, "%s.%s%s.weight", scope, module, ending);
    add_tensor(f, name, n_out, n_in);
    snprintf(name, sizeof name, "%s.%s%s.bias", scope, module, ending);
    add_tensor(f, name, n_out, 0);
}

static void put_weights(const char *projection_ending)
{
    weights_file f = {};
    add_tensor(&f, "embeddings.word_embeddings.weight", N_IDS, WIDTH);
    add_tensor(&f, "embeddings.position_embeddings.weight", POSITIONS, WIDTH);
    add_tensor(&f, "embeddings.token_type_embeddings.weight", 1, WIDTH);
    add_tensor(&f, "encoder.rel_embeddings.weight", 16, WIDTH);
    add_module(&f, "embeddings", "LayerNorm", "", WIDTH, 0);
    add_module(&f, "encoder", "LayerNorm", "", WIDTH, 0);
    for (char layer[] = "encoder.layer.0"; layer[14] < '2'; layer[14]++) {
        add_module(&f, layer, "attention.self.query", projection_ending, WIDTH, WIDTH);
        add_module(&f, layer, "attention.self.key", projection_ending, WIDTH, WIDTH);
        add_module(&f, layer, "attention.self.value", projection_ending, WIDTH, WIDTH);
        add_module(&f, layer, "attention.output.dense", "", WIDTH, WIDTH);
        add_module(&f, layer, "attention.output.LayerNorm", "", WIDTH, 0);
        add_module(&f, layer, "intermediate.dense", "", INNER, WIDTH);
        add_module(&f, layer, "output.dense", "", WIDTH, INNER);
        add_module(&f, layer, "output.LayerNorm", "", WIDTH, 0);
    }
    buffer whole = {};
    buffer_putc(&f.header, '}');
    buffer_add(&whole, &(uint64_t){f.header.n}, sizeof(uint64_t));
    buffer_add(&whole, f.header.at, f.header.n);
    buffer_add(&whole, f.body.at, f.body.n);
    put_file("./model.safetensors", buffer_slice(&whole));
    buffer_free(&whole);
    buffer_free(&f.header);
    buffer_free(&f.body);
}

static void open_encoder(text_model *m, bool deberta, size_t n_frozen_layers)
{
    char config[512];
    snprintf(config, sizeof config,
             "{'model_type':'%s','vocab_size':%d,'hidden_size':%d,'intermediate_size':%d,"
             "'max_position_embeddings':%d,'type_vocab_size':1,'num_attention_heads':2,"
             "'num_hidden_layers':2,'relative_attention':true,'share_att_key':true,"
             "'norm_rel_ebd':'layer_norm','pos_att_type':'p2c|c2p','position_buckets':8}",
             deberta ? "deberta-v2" : "bert", N_IDS, WIDTH, INNER, POSITIONS);
    put_file("./config.json", slice_of(config));
    put_file("./tokenizer.json",
             slice_of("{'normalizer':{'type':'BertNormalizer'},'pre_tokenizer':{'type':"
                      "'BertPreTokenizer'},'post_processor':{'cls':['a',0],'sep':['b',1]},'model':{"
                      "'unk_token':'a','continuing_subword_prefix':'#','vocab':{'a':0,'b':1},"
                      "'max_input_chars_per_word':9}}"));
    put_weights(deberta ? "_proj" : "");
    const transformer_request request = {
        .kind = &cpu_device, .to_tune = true, .n_frozen_layers = n_frozen_layers};
    assert_ok(tokeniser_open(&m->tokeniser, ".", nullptr));
    assert_ok(transformer_open(&m->network, ".", &request, nullptr));
}

static double loss_of(void *context)
{
    learner *l = context;
    static const size_t lengths[N_EXAMPLES] = {MOST_PIECES, 1, 27, 9};
    static float features[N_EXAMPLES][N_FIXED];
    static uint32_t ids[MOST_PIECES + N_EXAMPLES], sentences[MOST_PIECES];
    static passage_example batch[N_EXAMPLES];
    uint64_t random = 5;
    for (uint32_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = (uint32_t)random_below(&random, N_IDS),
        sentences[i % MOST_PIECES] = i % MOST_PIECES / 7;
    for (size_t e = 0; e < N_EXAMPLES; e++) {
        for (size_t i = 0; i < N_FIXED; i++)
            features[e][i] = (float)random_fraction(&random) - 0.5f;
        batch[e] = (passage_example){features[e],          ids + e,         sentences, lengths[e],
                                     (lengths[e] + 6) / 7, 0.5f + (float)e, e % 2};
    }
    assert_ok(learner_forward(l, batch, N_EXAMPLES, (dropout){3, 0.2f}, nullptr));
    return find_loss(&l->fusion, batch, &(loss_weights){0.7, 2, 3, 0.5}).total;
}

/* Along the gradient of each stretch of parameters in turn, the loss rises by its length. A wrong
 * gradient that had the right length by chance would fail along the second, uneven direction. */
static void check_stretches(double (*find)(void *), void *l, float *state, size_t n, size_t stretch)
{
    for (size_t first = 0; first < n; first += stretch) {
        size_t count = MIN(stretch, n - first);
        float *values = state + first, *gradients = values + n, *kept = values + 2 * n;
        double length = sqrt(cpu_device.sum_squares(nullptr, gradients, count));
        memcpy(kept, values, count * sizeof *kept);
        for (size_t uneven = 0; uneven < 2; uneven++) {
            double losses[2], expected = 0, step = 4e-3;
            for (int side = 0; side < 2; side++) {
                for (size_t i = 0; i < count; i++) {
                    double along = uneven ? sin((double)(i * i)) / sqrt((double)count)
                                          : gradients[i] / fmax(length, 1e-9);
                    values[i] = (float)(kept[i] + (side ? step : -step) * along);
                    expected += side * along * gradients[i];
                }
                losses[side] = find(l);
            }
            assert_near((losses[1] - losses[0]) / (2 * step), expected, 1e-3 + 0.01 * length);
        }
        memcpy(values, kept, count * sizeof *kept);
    }
}

static void check_gradients(bool deberta, size_t n_frozen_layers, bool whole_head)
{
    text_model encoder = {};
    open_encoder(&encoder, deberta, n_frozen_layers);
    learner l = {.head = {.encoder_width = WIDTH,
                          .adapter_width = 3,
                          .syntactic = whole_head,
                          .statistical = true,
                          .attends = whole_head},
                 .encoder = &encoder,
                 .n_workers = 1};
    head_lay_out(&l.head, nullptr);
    assert_ok(learner_open(&l, 1, nullptr));
    uint64_t random = 2;
    for (size_t i = 0; i < l.head.n_parameters; i++)
        l.tuning[i] += (float)(0.1 * random_normal(&random));
    for (size_t i = 0; i < l.head.n_features; i++)
        l.head.scales[i] = 0.5f + (float)(i % 3), l.head.centres[i] = 0.1f;
    loss_of(&l);
    assert_ok(learner_back(&l, nullptr));
    transformer *t = &encoder.network;
    assert_true(cpu_device.sum_squares(nullptr, t->tuning + t->n_tuned, t->n_tuned) > 1);
    check_stretches(loss_of, &l, t->tuning, t->n_tuned, whole_head ? 64 : 16);
    check_stretches(loss_of, &l, l.tuning, l.head.n_parameters, whole_head ? 4096 : 128);
    learner_close(&l);
    text_model_close(&encoder);
}

TEST(of_bert_under_all_three_groups)
{
    check_gradients(false, 0, true);
}

TEST(of_deberta_under_averaged_groups)
{
    check_gradients(true, 0, false);
}

TEST(of_deberta_with_a_layer_frozen)
{
    check_gradients(true, 1, false);
}

/* Leaves the gradients as they were, if it has found them before. */
static double loss_of_reader(void *context)
{
    static const uint32_t ids[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5}, order[] = {2, 0, 1};
    static const crop crops[] = {{ids, 11, true}, {ids + 2, 1, false}, {ids + 4, 6, false}};
    reader_lessons *l = context;
    const transformer *t = l->batcher.pass.model;
    float *sets[] = {t->tuning + t->n_tuned, l->head + WIDTH + 1};
    size_t sizes[] = {t->n_tuned, WIDTH + 1};
    bool found_before = l->crops != nullptr;
    step_loss loss;
    l->crops = crops;
    for (size_t i = 0; i < 2; i++)
        memcpy(sets[i] + 2 * sizes[i], sets[i], sizes[i] * sizeof(float));
    assert_ok(find_reader_gradients(l, &loss, order, 3, (dropout){3, 0.2f}, nullptr));
    for (size_t i = 0; found_before && i < 2; i++)
        memcpy(sets[i], sets[i] + 2 * sizes[i], sizes[i] * sizeof(float));
    return loss.total;
}

TEST(of_the_deep_methods_reader)
{
    text_model encoder = {};
    float direction[4 * (WIDTH + 1)] = {};
    reader_lessons l = {.head = direction};
    uint64_t random = 2;
    open_encoder(&encoder, false, 1);
    assert_ok(batch_encoder_open(&l.batcher, &encoder, 1, nullptr));
    for (size_t i = 0; i <= WIDTH; i++)
        direction[i] = (float)random_normal(&random);
    loss_of_reader(&l);
    transformer *t = &encoder.network;
    assert_true(cpu_device.sum_squares(nullptr, t->tuning + t->n_tuned, t->n_tuned) > 0.1);
    check_stretches(loss_of_reader, &l, t->tuning, t->n_tuned, 32);
    check_stretches(loss_of_reader, &l, direction, WIDTH + 1, 4);
    batch_encoder_close(&l.batcher);
    text_model_close(&encoder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(of_bert_under_all_three_groups),
        scratch_test(of_deberta_under_averaged_groups),
        scratch_test(of_deberta_with_a_layer_frozen),
        scratch_test(of_the_deep_methods_reader),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
