#include "pretrained/subword/deberta.h"

#include "base/error.h"
#include "pretrained/subword/spm_model.h"

/* A JSON file that a folder need not have. */
typedef struct {
    part_file file;
    json_object *root;
} settings;

/* Close it even where this fails. */
static hld_status settings_open(settings *out, const char *folder, const char *name, hld_error *err)
{
    *out = (settings){};
    if (!part_file_exists(folder, name))
        return HLD_OK;
    TRY(part_file_open(&out->file, folder, name, err));
    return json_from_part(&out->root, &out->file, err);
}

static void settings_close(settings *s)
{
    json_object_put(s->root);
    part_file_close(&s->file);
}

static hld_status fail_setting(const settings *config, const char *name, hld_error *err)
{
    return fail_part_unsupported(err, &config->file, EXAMPLE_DEBERTA,
                                 "its \"%s\" is not DeBERTa-v3's", name);
}

static hld_status take_rules(tokeniser *t, const settings *config, hld_error *err)
{
    static const struct {
        const char *name;
        bool value;
    } flags[] = {{"do_lower_case", false},
                 {"split_by_punct", false},
                 {"split_special_tokens", false},
                 {"add_prefix_space", true}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (json_flag(json_member(config->root, flags[i].name), flags[i].value) != flags[i].value)
            return fail_setting(config, flags[i].name, err);
    unigram *u = t->model;
    u->rules = (unigram_rules){.after_map.right = true, .collapses_spaces = true};
    t->facts.digest ^= part_file_digest(&config->file);
    return HLD_OK;
}

static bool is_added(const tokeniser *t, slice content)
{
    uint32_t place;
    return vocabulary_find(&place, &t->raw_added.places, content) ||
           vocabulary_find(&place, &t->normal_added.places, content);
}

static hld_status read_listed_tokens(tokeniser *t, const settings *config, hld_error *err)
{
    json_object *tokens = json_member(config->root, "added_tokens_decoder");
    if (!json_object_is_type(tokens, json_type_object))
        return HLD_OK;
    struct json_object_iter entry;
    json_object_object_foreachC(tokens, entry)
    {
        char *end;
        size_t id = strtoul(entry.key, &end, 10);
        if (end == entry.key || *end != '\0' || id > MAX_SUBWORD_ID)
            return fail_part_damaged(err, &config->file, "a token has no valid id");
        t->facts.vocabulary_size = MAX(t->facts.vocabulary_size, id + 1);
        TRY(read_added_token(t, entry.val, (uint32_t)id, &config->file, err));
    }
    return HLD_OK;
}

/* One that is no piece, as [MASK] is not, takes the next id. */
static hld_status add_special(tokeniser *t, slice content, const part_file *file, hld_error *err)
{
    const unigram *u = t->model;
    added_token token = {};
    if (is_added(t, content))
        return HLD_OK;
    if (!vocabulary_find(&token.id, &u->pieces, content))
        token.id = (uint32_t)t->facts.vocabulary_size++;
    return added_tokens_add(&t->raw_added, content, token, file, err);
}

static hld_status add_specials(tokeniser *t, const control_pieces *controls, const settings *config,
                               const part_file *file, hld_error *err)
{
    static const char *const named[][2] = {{"bos_token", "[CLS]"},  {"eos_token", "[SEP]"},
                                           {"unk_token", "[UNK]"},  {"sep_token", "[SEP]"},
                                           {"pad_token", "[PAD]"},  {"cls_token", "[CLS]"},
                                           {"mask_token", "[MASK]"}};
    static const char *const lists[] = {"additional_special_tokens", "extra_special_tokens"};
    TRY(read_listed_tokens(t, config, err));
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        json_object *given = json_member(config->root, named[i][0]);
        if (given && !slice_is(json_text(given), named[i][1]))
            return fail_setting(config, named[i][0], err);
        TRY(add_special(t, slice_of(named[i][1]), file, err));
    }
    for (size_t i = 0; i < controls->n; i++)
        TRY(add_special(t, controls->at[i], file, err));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_object *list = json_member(config->root, lists[i]);
        for (size_t k = 0; k < json_length(list); k++)
            if (!is_added(t, json_text(json_item(list, k))))
                return fail_setting(config, lists[i], err);
    }
    return HLD_OK;
}

/* Older releases list added tokens only here, without their settings. */
static hld_status check_old_list(const tokeniser *t, const char *folder, hld_error *err)
{
    settings old;
    hld_status status = settings_open(&old, folder, "added_tokens.json", err);
    if (json_object_is_type(old.root, json_type_object)) {
        struct json_object_iter entry;
        json_object_object_foreachC(old.root, entry)
        {
            if (!is_added(t, slice_of(entry.key)))
                status =
                    fail_part_unsupported(err, &old.file, EXAMPLE_DEBERTA,
                                          "tokenizer_config.json lacks its token %.40s", entry.key);
        }
    }
    settings_close(&old);
    return status;
}

static hld_status read_model(tokeniser *t, control_pieces *controls, const settings *config,
                             const part_file *file, hld_error *err)
{
    unigram *u = t->model;
    TRY(spm_model_read(u, controls, file, err));
    if (u->map.trie.n == 0)
        return fail_part_unsupported(err, file, EXAMPLE_DEBERTA, "it has no character map");
    if (!vocabulary_find(&t->facts.first_id, &u->pieces, slice_of("[CLS]")) ||
        !vocabulary_find(&t->facts.last_id, &u->pieces, slice_of("[SEP]")))
        return fail_part_unsupported(err, file, EXAMPLE_DEBERTA, "it lacks [CLS] or [SEP]");
    t->facts.vocabulary_size = u->scores.n;
    t->facts.digest = part_file_digest(file);
    TRY(take_rules(t, config, err));
    return add_specials(t, controls, config, file, err);
}

hld_status deberta_read(tokeniser *t, const char *folder, hld_error *err)
{
    part_file file;
    settings config = {};
    control_pieces controls = {};
    hld_status status = part_file_open(&file, folder, "spm.model", err);
    if (status == HLD_OK)
        status = settings_open(&config, folder, "tokenizer_config.json", err);
    if (status == HLD_OK)
        status = read_model(t, &controls, &config, &file, err);
    if (status == HLD_OK)
        status = check_old_list(t, folder, err);
    free(controls.at);
    settings_close(&config);
    part_file_close(&file);
    return status;
}

/* The published folders name no class, and have a setting that only this one had. */
static bool is_deberta(json_object *config)
{
    slice class = json_text(json_member(config, "tokenizer_class"));
    return slice_is(class, "DebertaV2Tokenizer") || slice_is(class, "DebertaV2TokenizerFast") ||
           (class.n == 0 && json_member(config, "vocab_type"));
}

hld_status deberta_adjust(tokeniser *t, const char *folder, hld_error *err)
{
    const unigram *u = t->model;
    settings config;
    hld_status status = settings_open(&config, folder, "tokenizer_config.json", err);
    if (status == HLD_OK && is_deberta(config.root))
        status = u->map.trie.n > 0 ? take_rules(t, &config, err)
                                   : fail_part_unsupported(err, &config.file, EXAMPLE_DEBERTA,
                                                           "tokenizer.json has no character map");
    settings_close(&config);
    return status;
}
