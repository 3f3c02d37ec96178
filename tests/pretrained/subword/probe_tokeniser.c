/* probe_tokeniser FOLDER. Reads texts, each after its length as a u32. Writes for each the number
 * of its pieces and then their ids, starts and ends, all as u32; and last its times, as a message.
 */
#include <stdio.h>
#include <time.h>

#include "pretrained/subword/tokeniser.h"

int main(int argc, char **argv)
{
    hld_error err = {.message = "usage: probe_tokeniser FOLDER"};
    tokeniser *t;
    clock_t start = clock(), splitting = 0;
    if (argc != 2 || tokeniser_open(&t, argv[1], &err) != HLD_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    clock_t opening = clock() - start;
    buffer text = {};
    subwords out = {};
    bool ok = true;
    for (uint32_t length; ok && fread(&length, sizeof length, 1, stdin) == 1;) {
        ok = buffer_room(&text, length) && fread(text.at, 1, length, stdin) == length;
        start = clock();
        ok = ok && tokeniser_split(&out, t, (slice){text.at, length});
        splitting += clock() - start;
        uint32_t count = (uint32_t)out.pieces.n;
        fwrite(&count, sizeof count, 1, stdout);
        if (count > 0)
            fwrite(out.pieces.at, sizeof *out.pieces.at, count, stdout);
    }
    fprintf(stderr, "%g %g\n", (double)opening / CLOCKS_PER_SEC,
            (double)splitting / CLOCKS_PER_SEC);
    buffer_free(&text);
    subwords_free(&out);
    tokeniser_close(t);
    return !ok;
}
