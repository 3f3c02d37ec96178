#include "train/texts.h"

bool text_set_add(bool *is_new, text_set *set, training_text text)
{
    uint32_t number;
    if (!string_set_add(&set->digests, (slice){(char *)&text.digest, sizeof text.digest}, &number))
        return false;
    *is_new = number == set->n;
    if (*is_new) {
        set->n_in_class[text.machine]++;
        return array_push(set, text);
    }
    set->n_repeats++;
    set->n_conflicts += set->at[number].machine != text.machine;
    return true;
}

void text_set_free(text_set *set)
{
    free(set->at);
    string_set_free(&set->digests);
}
