#include "complete.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"

static void offer(const char *typed, const char *word, const char *description)
{
    if (strncmp(word, typed, strlen(typed)) == 0)
        printf("%s\t%s\n", word, description);
}

/* Those in lower case, of the words that bars or commas divide. */
static void offer_literals(const char *typed, const char *words)
{
    while (*words) {
        char word[64];
        int length = (int)strcspn(words, "|,");
        snprintf(word, sizeof word, "%.*s", length, words);
        if (islower((unsigned char)*word))
            offer(typed, word, "");
        words += length + (words[length] != '\0');
    }
}

static void offer_flags(const char *typed, const command *c)
{
    for (const flag *f = next_flag(c, nullptr); f; f = next_flag(c, f)) {
        char word[64];
        snprintf(word, sizeof word, "--%s", f->name);
        offer(typed, word, f->help);
    }
    offer(typed, "--help", "list the options");
}

static void offer_models(const char *typed)
{
    offer_literals(typed, HLD_DEFAULT_MODELS "," DEEP_MODEL);
}

static bool offer_values(const char *typed, const flag *f)
{
    offer_literals(typed, f->value);
    if (strcmp(f->name, "model") == 0)
        offer_models(typed);
    if (strstr(f->value, "VERDICT"))
        for (hld_verdict verdict = HLD_CANNOT_ASSESS; verdict <= HLD_MACHINE; verdict++)
            offer(typed, hld_verdict_name(verdict), "");
    return strstr(f->value, "FILE") || strstr(f->value, "DIR") || strstr(f->value, "MODEL");
}

/* The flag that `word` names, if it takes a value. */
static const flag *flag_with_value(const command *c, const char *word)
{
    const flag *f =
        strncmp(word, "--", 2) == 0 ? find_flag(c, word + 2, strlen(word + 2)) : nullptr;
    return f && f->value ? f : nullptr;
}

bool print_completions(char **words)
{
    if (!words[0] || !words[1]) {
        for (const command *c = commands; c->name; c++)
            offer(words[0] ? words[0] : "", c->name, c->purpose);
        return false;
    }
    const command *c = find_command(words[0]);
    if (!c)
        return false;
    bool flags_ended = false;
    for (; words[2]; words++)
        flags_ended |= strcmp(words[1], "--") == 0;
    const char *before = words[0], *typed = words[1];

    const flag *f = flags_ended ? nullptr : flag_with_value(c, before);
    if (f)
        return offer_values(typed, f);
    if (!flags_ended && (*typed == '-' || c->id == SERVE)) {
        offer_flags(typed, c);
        return false;
    }
    if (c->id & (INFO | PULL))
        offer_models(typed);
    return c->id != SERVE;
}
