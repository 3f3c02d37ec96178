/* A transformer's folder: config.json, and its weights as safetensors or as torch.save writes them.
 * Whatever opens runs a sequence. */
#include "fuzz/bundle.h"
#include "pretrained/transformer/pass.h"

#define LENGTH 12

static void run(const transformer *t)
{
    const transformer_config *c = &t->config;
    uint32_t ids[LENGTH], length = (uint32_t)MIN(LENGTH, c->max_length);
    for (size_t i = 0; i < LENGTH; i++)
        ids[i] = (uint32_t)(c->table_rows[TABLE_IDS] - 1 - i % c->table_rows[TABLE_IDS]);
    pass p = {.model = t};
    require(pass_start(&p, (sequences){ids, &length, 1, length}, nullptr) == HLD_OK);
    pass_forward(&p, 0, t->n_stages);
    if (is_decoder(c))
        require(pass_predict((prediction[LENGTH]){}, &p, nullptr, ids, nullptr) == HLD_OK);
    pass_free(&p);
}

void fuzz(slice input)
{
    write_entries(input);
    const transformer_request request = {.kind = &cpu_device,
                                         .precision = PRECISION_FP32,
                                         .decoder = find_entry(input, "decoder").n > 0};
    transformer t;
    if (transformer_open(&t, "in", &request, nullptr) == HLD_OK)
        run(&t);
    transformer_close(&t);
}
