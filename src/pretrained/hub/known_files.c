#include "pretrained/hub/known_files.h"

/* clang-format off */
static const char *const of_transformers[] = {
    "LICENSE", "config.json", "model.safetensors", "pytorch_model.bin",
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "vocab.txt", "vocab.json", "merges.txt", "added_tokens.json",
    "modules.json", "sentence_bert_config.json", "config_sentence_transformers.json",
    "1_Pooling/config.json"};

static const char *const of_pipelines[] = {
    "LICENSES_SOURCES", "meta.json", "config.cfg", "tokenizer", "vocab/lookups.bin",
    "tok2vec/cfg", "tok2vec/model", "tagger/cfg", "tagger/model",
    "morphologizer/cfg", "morphologizer/model", "parser/cfg", "parser/model", "parser/moves",
    "attribute_ruler/patterns"};
/* clang-format on */

known_file known_file_named(slice name)
{
    if (slice_is(name, "spm.model"))
        return (known_file){"spm.model", EXAMPLE_DEBERTA};
    for (size_t i = 0; i < COUNT_OF(of_pipelines); i++)
        if (slice_is(name, of_pipelines[i]))
            return (known_file){of_pipelines[i], EXAMPLE_PIPELINE};
    for (size_t i = 0; i < COUNT_OF(of_transformers); i++)
        if (slice_is(name, of_transformers[i]))
            return (known_file){of_transformers[i], EXAMPLE_ENCODER};
    return (known_file){nullptr, EXAMPLE_ENCODER};
}
