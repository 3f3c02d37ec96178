/* json-c takes some 80 bytes for a value and ten times that for an object, however short their
 * source. So they are counted first. All in this header, because the server parses JSON too. */
#ifndef HLD_BASE_JSON_VALUES_H
#define HLD_BASE_JSON_VALUES_H

#include <stddef.h>

/* Counts the commas and opening brackets outside strings. json-c also takes comments and single
 * quotes, which could hide where a string starts; after either, those in strings count too. */
static inline bool json_has_over(size_t most_values, const char *json, size_t n)
{
    size_t n_values = 0;
    bool in_string = false, sees_strings = true;
    for (size_t i = 0; n > most_values && i < n && n_values <= most_values; i++) {
        char c = json[i];
        if (c == '"' && sees_strings) {
            in_string = !in_string;
        } else if (in_string) {
            i += c == '\\';
        } else {
            n_values += c == ',' || c == '[' || c == '{';
            sees_strings &= c != '/' && c != '\'';
        }
    }
    return n_values > most_values;
}

#endif
