#include "pretrained/subword/tokeniser.h"

#include "base/error.h"
#include "pretrained/subword/deberta.h"

/* ---- Opening ---- */

static hld_status start_model(tokeniser *t, const tokeniser_kind *kind, hld_error *err)
{
    t->kind = kind;
    t->model = calloc(1, kind->model_size);
    return t->model ? HLD_OK : fail_memory(err);
}

/* The oldest files are from before models named their type. */
static slice type_of_model(json_object *model)
{
    if (type_of(model).n > 0)
        return type_of(model);
    return slice_of(json_member(model, "max_input_chars_per_word") ? wordpiece_kind.name
                    : json_member(model, "merges")                 ? byte_pairs_kind.name
                    : json_member(model, "unk_id")                 ? sentence_pieces_kind.name
                                                                   : "");
}

static hld_status choose_kind(tokeniser *t, json_object *model, const part_file *file,
                              hld_error *err)
{
    static const tokeniser_kind *const kinds[] = {&wordpiece_kind, &byte_pairs_kind,
                                                  &sentence_pieces_kind};
    slice type = type_of_model(model);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (slice_is(type, kinds[i]->name))
            return start_model(t, kinds[i], err);
    return fail_unsupported(err, file, "its model is \"%.40s\", not WordPiece, BPE or Unigram",
                            type.at);
}

/* The id that a post-processor puts at one end of a text: at `place` in a template of three.
 * GPT-2's puts none, and its texts were parted by one token in training. */
static json_object *find_end(json_object *root, const char *name, size_t place)
{
    json_object *processor = json_member(root, "post_processor");
    json_object *template = json_member(processor, "single");
    if (!processor || slice_is(type_of(processor), "ByteLevel") || json_length(template) == 1)
        return json_member(json_member(json_member(root, "model"), "vocab"), "<|endoftext|>");
    if (json_length(template) == 3) {
        json_object *token = json_member(json_item(template, place), "SpecialToken");
        json_object *meaning = json_member(json_member(processor, "special_tokens"),
                                           json_text(json_member(token, "id")).at);
        return json_item(json_member(meaning, "ids"), 0);
    }
    return json_item(json_member(processor, name), 1);
}

static hld_status read_settings(tokeniser *t, json_object *root, const part_file *file,
                                hld_error *err)
{
    TRY(choose_kind(t, json_member(root, "model"), file, err));
    TRY(t->kind->read(t, root, file, err));
    json_object *added = json_member(root, "added_tokens");
    for (size_t i = 0; i < json_length(added); i++) {
        uint32_t id;
        TRY(read_id(&id, t, json_member(json_item(added, i), "id"), file, err));
        TRY(read_added_token(t, json_item(added, i), id, file, err));
    }
    size_t first, last, most = t->facts.vocabulary_size - 1;
    if (!json_count(&first, find_end(root, "cls", 0), most) ||
        !json_count(&last, find_end(root, "sep", 2), most))
        return fail_unsupported(err, file, "it does not put one token at each end of a text");
    t->facts.first_id = (uint32_t)first;
    t->facts.last_id = (uint32_t)last;
    t->facts.digest = part_file_digest(file);
    return HLD_OK;
}

static hld_status read_json(tokeniser *t, const char *folder, hld_error *err)
{
    part_file file;
    json_object *root = nullptr;
    hld_status status = part_file_open(&file, folder, "tokenizer.json", err);
    if (status == HLD_OK)
        status = json_from_part(&root, &file, err);
    if (status == HLD_OK)
        status = read_settings(t, root, &file, err);
    json_object_put(root);
    part_file_close(&file);
    return status;
}

static hld_status read_folder(tokeniser *t, const char *folder, hld_error *err)
{
    if (!part_file_exists(folder, "tokenizer.json") && part_file_exists(folder, "spm.model")) {
        TRY(start_model(t, &sentence_pieces_kind, err));
        return deberta_read(t, folder, err);
    }
    TRY(read_json(t, folder, err));
    return t->kind == &sentence_pieces_kind ? deberta_adjust(t, folder, err) : HLD_OK;
}

hld_status tokeniser_open(tokeniser **out, const char *folder, hld_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    hld_status status = read_folder(*out, folder, err);
    if (status != HLD_OK) {
        tokeniser_close(*out);
        *out = nullptr;
    }
    return status;
}

void tokeniser_close(tokeniser *t)
{
    if (!t)
        return;
    if (t->model)
        t->kind->close(t->model);
    free(t->model);
    added_tokens_free(&t->raw_added);
    added_tokens_free(&t->normal_added);
    free(t);
}

const tokeniser_facts *tokeniser_about(const tokeniser *t)
{
    return &t->facts;
}

/* ---- Splitting ---- */

static bool split_stretch(const stretch *s, const tokeniser *t)
{
    subword_scratch *scratch = s->out->scratch;
    normal_text_clear(&scratch->normal);
    t->kind->normalise(scratch, t->model, s->text);
    if (scratch->normal.bytes.failed)
        return false;
    for (slice rest = buffer_slice(&scratch->normal.bytes); rest.n > 0;) {
        added_match match = added_tokens_take(&t->normal_added, &rest);
        if (match.before.n > 0 && !t->kind->split(s, t->model, match.before))
            return false;
        if (match.token.n > 0 && !stretch_add_piece(s, match.id, match.token))
            return false;
    }
    return true;
}

bool tokeniser_split(subwords *out, const tokeniser *t, slice text)
{
    out->pieces.n = 0;
    if (!out->scratch && !(out->scratch = calloc(1, sizeof *out->scratch)))
        return false;
    for (slice rest = text; rest.n > 0;) {
        size_t offset = text.n - rest.n;
        added_match match = added_tokens_take(&t->raw_added, &rest);
        if (!split_stretch(&(stretch){out, match.before, offset}, t))
            return false;
        if (match.token.n == 0)
            break;
        uint32_t start = (uint32_t)(match.token.at - text.at);
        if (!array_push(&out->pieces, (subword){match.id, start, start + (uint32_t)match.token.n}))
            return false;
    }
    return true;
}

void subwords_free(subwords *s)
{
    if (s->scratch)
        subword_scratch_free(s->scratch);
    free(s->scratch);
    free(s->pieces.at);
    *s = (subwords){};
}
