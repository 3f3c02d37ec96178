/* The format: the trie's size in bytes as a u32, the trie as a double array of darts-clone, then
 * the replacements. */
#include "pretrained/subword/character_map.h"

#include <string.h>

#include "base/error.h"
#include "text/ascii.h"
#include "text/graphemes.h"
#include "text/unicode.h"

/* It bounds a text's growth. NFKC's longest has 33. */
#define MAX_REPLACEMENT_BYTES 64

/* The library looks a longer grapheme up by its characters alone. */
#define MAX_GRAPHEME_BYTES 5

#define IS_VALUE 0x80000000u
#define HAS_VALUE 0x100u

/* One outside the trie has no label. */
static uint32_t unit_at(const character_map *map, size_t node)
{
    return node < map->trie.n ? map->trie.at[node] : IS_VALUE;
}

static size_t offset_of(uint32_t unit)
{
    return (size_t)(unit >> 10) << (unit & 0x200 ? 8 : 0);
}

/* The replacement for the shortest key that `text` starts with, or null. SentencePiece takes the
 * longest. */
static const char *look_up(const character_map *map, slice text)
{
    size_t node = offset_of(unit_at(map, 0));
    for (size_t i = 0; i < text.n && text.at[i] != '\0'; i++) {
        node ^= (uint8_t)text.at[i];
        uint32_t unit = unit_at(map, node);
        if ((unit & (IS_VALUE | 0xFF)) != (uint8_t)text.at[i])
            break;
        node ^= offset_of(unit);
        if (unit & HAS_VALUE) {
            size_t start = unit_at(map, node) & ~IS_VALUE;
            bool is_sound =
                start < map->replacements.n && !utf8_is_continuation(map->replacements.at[start]);
            return is_sound ? map->replacements.at + start : nullptr;
        }
    }
    return nullptr;
}

static bool are_replacements(slice strings)
{
    if (strings.n > 0 && strings.at[strings.n - 1] != '\0')
        return false;
    while (strings.n > 0) {
        slice string = slice_take(&strings, '\0');
        if (string.n > MAX_REPLACEMENT_BYTES)
            return false;
        for (size_t at = 0; at < string.n;)
            if (utf8_next(string, &at) < 0)
                return false;
    }
    return true;
}

hld_status character_map_read(character_map *map, slice bytes, const part_file *file,
                              hld_error *err)
{
    uint32_t size = 0;
    if (bytes.n >= sizeof size)
        slice_read(&size, &bytes, sizeof size);
    if (size == 0 || size % sizeof(uint32_t) != 0 || size > bytes.n ||
        !are_replacements((slice){bytes.at + size, bytes.n - size}))
        return fail_part_damaged(err, file, "its character map is not SentencePiece's");
    if (!array_resize(&map->trie, size / sizeof(uint32_t)))
        return fail_memory(err);
    slice_read(map->trie.at, &bytes, size);
    buffer_add(&map->replacements, bytes.at, bytes.n);
    for (size_t c = 0; c < COUNT_OF(map->changes_ascii); c++)
        map->changes_ascii[c] = look_up(map, (slice){&(char){(char)c}, 1}) != nullptr;
    return map->replacements.failed ? fail_memory(err) : HLD_OK;
}

hld_status character_map_read_base64(character_map *map, slice text, const part_file *file,
                                     hld_error *err)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    buffer bytes = {};
    uint32_t bits = 0;
    text = slice_take(&text, '=');
    for (size_t i = 0; i < text.n; i++) {
        const char *digit = memchr(digits, text.at[i], sizeof digits - 1);
        if (!digit) {
            bytes.n = 0;
            break;
        }
        bits = bits << 6 | (uint32_t)(digit - digits);
        if (i % 4 != 0)
            buffer_putc(&bytes, (char)(bits >> (6 - 2 * (i % 4))));
    }
    hld_status status =
        bytes.failed ? fail_memory(err) : character_map_read(map, buffer_slice(&bytes), file, err);
    buffer_free(&bytes);
    return status;
}

void character_map_free(character_map *map)
{
    free(map->trie.at);
    buffer_free(&map->replacements);
    *map = (character_map){};
}

/* Where the ASCII that stays as it is ends. A mark may follow its last character. */
static size_t unchanged_end(const character_map *map, slice text, size_t start)
{
    size_t end = start;
    while (end < text.n && is_ascii(text.at[end]) && text.at[end] != '\r' &&
           !map->changes_ascii[(uint8_t)text.at[end]])
        end++;
    return end > start && end < text.n && !is_ascii(text.at[end]) ? end - 1 : end;
}

static void add_characters(normal_text *out, const character_map *map, slice text, size_t at)
{
    while (at < text.n) {
        size_t start = at;
        int32_t c = utf8_next(text, &at);
        slice key = c < 0 ? slice_of("\uFFFD") : (slice){text.at + start, at - start};
        const char *replacement = look_up(map, key);
        normal_text_add(out, replacement ? slice_of(replacement) : key, start);
    }
}

/* The last byte comes from the last character, so that a piece ends after an accent. */
static void add_grapheme(normal_text *out, slice replacement, slice text, size_t start)
{
    size_t last = text.n;
    utf8_previous(text, &last);
    if (replacement.n > 0)
        normal_text_add(out, slice_cut(&replacement, MAX(replacement.n - 1, 1)), start);
    normal_text_add(out, replacement, last);
}

void character_map_apply(normal_text *out, const character_map *map, slice text, size_t start)
{
    for (size_t at = start, end; at < text.n; at = end) {
        end = unchanged_end(map, text, at);
        if (end > at) {
            normal_text_add_ascii(out, (slice){text.at + at, end - at}, at);
            continue;
        }
        end = grapheme_end(text, at);
        slice grapheme = {text.at + at, end - at}, so_far = {text.at, end};
        const char *whole = grapheme.n <= MAX_GRAPHEME_BYTES ? look_up(map, grapheme) : nullptr;
        if (whole)
            add_grapheme(out, slice_of(whole), so_far, at);
        else
            add_characters(out, map, so_far, at);
    }
}
