#include "train/treebank.h"

#include <string.h>

#include "base/error.h"
#include "formats/lines.h"

enum {
    ID,
    FORM,
    LEMMA,
    UPOS,
    XPOS,
    FEATS,
    HEAD,
    DEPREL,
    DEPS,
    MISC,
    N_COLUMNS
};

#define MAX_TEXT_BYTES ((size_t)1 << 30)

typedef struct {
    treebank *bank;
    clean_text clean;
    token_list list;
} reader;

static hld_status number_label(uint32_t *number, string_set *set, slice label, const char *column,
                               hld_error *err)
{
    if (label.n == 0 || label.n >= LABEL_SIZE || memchr(label.at, ' ', label.n) ||
        memchr(label.at, '\0', label.n))
        return fail(err, HLD_ERR_INPUT, "%s must be 1 to %d bytes, without spaces", column,
                    LABEL_SIZE - 1);
    if (!string_set_add(set, label, number))
        return fail_memory(err);
    if (*number >= MAX_LABELS)
        return fail(err, HLD_ERR_INPUT, "more than %d values of %s; merge the rare ones",
                    MAX_LABELS, column);
    return HLD_OK;
}

static hld_status add_token(treebank *bank, slice word, uint32_t flags, token_labels labels,
                            hld_error *err)
{
    if (bank->text.n > MAX_TEXT_BYTES)
        return fail(err, HLD_ERR_INPUT, "over the limit of 1 GiB of words");
    token t = {(uint32_t)bank->text.n, (uint32_t)(bank->text.n + word.n), flags};
    buffer_add(&bank->text, word.at, word.n);
    buffer_putc(&bank->text, ' ');
    if (bank->text.failed || !array_push(&bank->tokens, t) || !array_push(&bank->labels, labels))
        return fail_memory(err);
    return HLD_OK;
}

/* Each has the word's tag. */
static hld_status add_characters(reader *r, uint32_t flags, token_labels labels, hld_error *err)
{
    TRY(tokenise(&r->list, &r->clean, &plain_kernels, err));
    for (size_t i = 0; i < r->list.tokens.n; i++) {
        uint32_t dep = labels.dep;
        if (i > 0)
            TRY(number_label(&dep, &r->bank->deps, slice_of(CONTINUES_WORD), "DEPREL", err));
        TRY(add_token(r->bank, token_text(r->clean.bytes.at, r->list.tokens.at[i]), i ? 0 : flags,
                      (token_labels){labels.tag, (uint8_t)dep}, err));
    }
    return HLD_OK;
}

static hld_status add_word(reader *r, const slice *columns, hld_error *err)
{
    treebank *bank = r->bank;
    uint32_t tag, universal_tag, dep;
    slice xpos = slice_is(columns[XPOS], "_") ? columns[UPOS] : columns[XPOS];
    TRY(number_label(&tag, &bank->tags, xpos, "XPOS", err));
    TRY(number_label(&universal_tag, &bank->universal_tags, columns[UPOS], "UPOS", err));
    TRY(number_label(&dep, &bank->deps, columns[DEPREL], "DEPREL", err));
    bank->tag_pairs[tag][universal_tag]++;

    TRY(normalise(&r->clean, columns[FORM], err));
    slice word = slice_trim(buffer_slice(&r->clean.bytes));
    uint32_t flags = slice_is(columns[ID], "1") ? TOKEN_STARTS_SENTENCE : 0;
    const token_labels labels = {(uint8_t)tag, (uint8_t)dep};
    if (r->clean.by_characters)
        return add_characters(r, flags, labels, err);
    return word.n > 0 ? add_token(bank, word, flags, labels, err) : HLD_OK;
}

static hld_status take_line(void *context, slice line, hld_error *err)
{
    line = slice_trim(line);
    if (line.n == 0 || line.at[0] == '#')
        return HLD_OK;
    slice columns[N_COLUMNS];
    for (size_t i = 0; i < N_COLUMNS; i++) {
        if (line.n == 0)
            return fail(err, HLD_ERR_INPUT, "not CoNLL-U, which has %d columns with tabs between",
                        N_COLUMNS);
        columns[i] = slice_take(&line, '\t');
    }
    /* Ranges such as 3-4 and empty nodes such as 5.1 are not words of the text. */
    if (memchr(columns[ID].at, '-', columns[ID].n) || memchr(columns[ID].at, '.', columns[ID].n))
        return HLD_OK;
    return add_word(context, columns, err);
}

hld_status treebank_read(treebank *bank, const char *path, bool by_characters, hld_error *err)
{
    TRY(unicode_prepare(err));
    reader r = {.bank = bank, .clean.by_characters = by_characters, .list.keeps_blocks = true};
    hld_status status = read_lines(path, take_line, &r, err);
    clean_text_free(&r.clean);
    token_list_free(&r.list);
    return status;
}

void treebank_free(treebank *bank)
{
    buffer_free(&bank->text);
    free(bank->tokens.at);
    free(bank->labels.at);
    string_set_free(&bank->tags);
    string_set_free(&bank->universal_tags);
    string_set_free(&bank->deps);
}
