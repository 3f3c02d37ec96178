/* probe_encoder FOLDER PRECISION: embeds each line of standard input, and writes the floats. */
#include <stdio.h>

#include "base/error.h"
#include "pretrained/annotators/phrases.h"
#include "pretrained/subword/tokeniser.h"

static bool add_line(phrase_list *list, subwords *split, const tokeniser *t, slice line)
{
    const tokeniser_facts *facts = tokeniser_about(t);
    bool ok = tokeniser_split(split, t, line) && array_push(&list->ids, facts->first_id);
    for (size_t i = 0; ok && i < split->pieces.n; i++)
        ok = array_push(&list->ids, split->pieces.at[i].id);
    return ok && array_push(&list->ids, facts->last_id) &&
           array_push(&list->lengths, (uint32_t)split->pieces.n + 2);
}

static hld_status embed_lines(const transformer *model, const tokeniser *t, hld_error *err)
{
    phrase_embedder e = {};
    subwords split = {};
    bool ok = true;
    for (char line[8192]; ok && fgets(line, sizeof line, stdin);)
        ok = add_line(&e.wanted, &split, t, slice_of(line));
    hld_status status = ok ? pool_phrases(&e, model, &e.wanted, err) : fail_memory(err);
    if (status == HLD_OK)
        fwrite(e.vectors.at, sizeof *e.vectors.at, e.vectors.n, stdout);
    subwords_free(&split);
    phrase_embedder_free(&e);
    return status;
}

int main(int argc, char **argv)
{
    hld_error err = {.message = "usage: probe_encoder FOLDER PRECISION"};
    transformer_request request = {.kind = &cpu_device};
    tokeniser *t = nullptr;
    transformer model = {};
    bool failed = argc != 3 || precision_from_name(&request.precision, argv[2], &err) ||
                  tokeniser_open(&t, argv[1], &err) ||
                  transformer_open(&model, argv[1], &request, &err) || embed_lines(&model, t, &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    transformer_close(&model);
    tokeniser_close(t);
    return failed;
}
