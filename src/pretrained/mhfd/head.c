#include "pretrained/mhfd/head.h"

#include "base/error.h"
#include "base/options.h"
#include "base/random.h"

#define NORM_EPSILON 1e-5f
#define GREATEST_STANDARD_SCORE 6.0f

/* The order of dealing is part of the model format. */
void head_lay_out(head *h, float *parameters)
{
    const size_t sizes[N_GROUPS] = {h->encoder_width ? SEMANTIC_MEAN + h->encoder_width : 0,
                                    h->syntactic ? N_SYNTACTIC : 0,
                                    h->statistical ? N_STATISTICAL : 0};
    float_dealer from = {};
    from.at = parameters;
    h->n_groups = h->n_features = 0;
    for (group_id id = 0; id < N_GROUPS; h->n_features += sizes[id++])
        if (sizes[id] > 0)
            h->groups[h->n_groups++] = (head_group){id, h->n_features, sizes[id],
                                                    deal_linear(&from, FUSION_WIDTH, sizes[id])};
    if (h->encoder_width && h->adapter_width) {
        h->adapter_down = deal_linear(&from, h->adapter_width, h->encoder_width);
        h->adapter_up = deal_linear(&from, h->encoder_width, h->adapter_width);
    }
    if (h->attends) {
        h->feature = deal_linear(&from, FUSION_WIDTH, FUSION_WIDTH);
        h->attention = deal_linear(&from, 1, FUSION_WIDTH);
        h->gate = deal_linear(&from, FUSION_WIDTH, FUSION_WIDTH);
    }
    h->norm = deal_norm(&from, FUSION_WIDTH, NORM_EPSILON);
    h->classify = deal_linear(&from, 1, FUSION_WIDTH);
    h->n_parameters = from.n;
}

static void draw(const linear *l, double gain, uint64_t *random)
{
    for (size_t i = 0; i < l->n_out * l->n_in; i++)
        l->values[i] = (float)(gain * (2 * random_fraction(random) - 1) / sqrt((double)l->n_in));
    for (size_t i = 0; i < l->n_out; i++)
        l->bias[i] = 0;
}

/* The adapter starts by adding nothing, and the groups with equal weights. */
void head_initialise(head *h, uint64_t seed)
{
    for (size_t g = 0; g < h->n_groups; g++)
        draw(&h->groups[g].project, 1, &seed);
    draw(&h->adapter_down, 1, &seed);
    draw(&h->adapter_up, 0, &seed);
    draw(&h->feature, 1, &seed);
    draw(&h->attention, 0, &seed);
    draw(&h->gate, 1, &seed);
    draw(&h->classify, 1, &seed);
    for (size_t i = 0; i < FUSION_WIDTH; i++)
        ((float *)h->norm.gain)[i] = 1, ((float *)h->norm.bias)[i] = 0;
}

void head_standardise(float *out, const head *h, const head_group *group, const float *features)
{
    for (size_t i = 0, at = group->first; i < group->n; i++, at++)
        out[i] =
            fminf(fmaxf((features[i] - h->centres[at]) * h->scales[at], -GREATEST_STANDARD_SCORE),
                  GREATEST_STANDARD_SCORE);
}

void head_write(model_writer *writer, const head *h, const float *parameters)
{
    model_writer_add_number(writer, HEAD_PART, "encoder-width", (double)h->encoder_width);
    model_writer_add_number(writer, HEAD_PART, "adapter-width", (double)h->adapter_width);
    model_writer_add_number(writer, HEAD_PART, "syntactic", h->syntactic);
    model_writer_add_number(writer, HEAD_PART, "statistical", h->statistical);
    model_writer_add_number(writer, HEAD_PART, "attends", h->attends);
    model_writer_add(writer, HEAD_PART, "parameters", SECTION_F32, parameters, h->n_parameters);
    model_writer_add(writer, HEAD_PART, "centres", SECTION_F32, h->centres, h->n_features);
    model_writer_add(writer, HEAD_PART, "scales", SECTION_F32, h->scales, h->n_features);
    model_writer_add(writer, HEAD_PART, "references", SECTION_F32, h->references, h->n_features);
}

static hld_status open_floats(float **out, const model_file *file, const char *field, size_t n,
                              hld_error *err)
{
    const void *items;
    TRY(model_file_items(&items, file, HEAD_PART, field, SECTION_F32, n, err));
    *out = (float *)items;
    return isfinite(cpu_device.sum_squares(nullptr, *out, n))
               ? HLD_OK
               : fail_damaged(err, file, HEAD_PART, field);
}

hld_status head_open(head *h, const model_file *file, hld_error *err)
{
    double encoder_width, adapter_width, syntactic, statistical, attends;
    TRY(model_file_setting(&encoder_width, file, HEAD_PART, "encoder-width", 0, 1e6, err));
    TRY(model_file_setting(&adapter_width, file, HEAD_PART, "adapter-width", 0, MAX_ADAPTER_WIDTH,
                           err));
    TRY(model_file_setting(&syntactic, file, HEAD_PART, "syntactic", 0, 1, err));
    TRY(model_file_setting(&statistical, file, HEAD_PART, "statistical", 0, 1, err));
    TRY(model_file_setting(&attends, file, HEAD_PART, "attends", 0, 1, err));
    *h = (head){.encoder_width = (size_t)encoder_width,
                .adapter_width = (size_t)adapter_width,
                .syntactic = syntactic > 0,
                .statistical = statistical > 0,
                .attends = attends > 0};
    head_lay_out(h, nullptr);
    if (h->n_groups == 0)
        return fail_damaged(err, file, HEAD_PART, "encoder-width");
    float *parameters;
    TRY(open_floats(&parameters, file, "parameters", h->n_parameters, err));
    head_lay_out(h, parameters);
    TRY(open_floats(&h->centres, file, "centres", h->n_features, err));
    TRY(open_floats(&h->scales, file, "scales", h->n_features, err));
    return open_floats(&h->references, file, "references", h->n_features, err);
}
