#include "base/string_set.h"

#include <string.h>

#include "base/hash.h"

slice string_set_get(const string_set *set, size_t number)
{
    size_t start = set->starts.at[number];
    size_t next = number + 1 < set->starts.n ? set->starts.at[number + 1] : set->bytes.n;
    return (slice){set->bytes.at + start, next - start - 1};
}

/* The cell that holds `string`, or the empty one where it belongs. */
static uint32_t *find_cell(const string_set *set, slice string)
{
    for (size_t i = hash_bytes(string.at, string.n);; i++) {
        uint32_t *cell = &set->table[i & (set->table_size - 1)];
        if (*cell == 0)
            return cell;
        slice held = string_set_get(set, *cell - 1);
        if (held.n == string.n && (held.n == 0 || memcmp(held.at, string.at, held.n) == 0))
            return cell;
    }
}

static bool grow_table(string_set *set)
{
    size_t size = set->table_size ? set->table_size * 2 : 64;
    uint32_t *table = calloc(size, sizeof *table);
    if (!table)
        return false;
    free(set->table);
    set->table = table;
    set->table_size = size;
    for (size_t i = 0; i < set->starts.n; i++)
        *find_cell(set, string_set_get(set, i)) = (uint32_t)i + 1;
    return true;
}

bool string_set_add(string_set *set, slice string, uint32_t *number)
{
    if (set->starts.n >= set->table_size / 2 && !grow_table(set))
        return false;
    uint32_t *cell = find_cell(set, string);
    if (*cell == 0) {
        if (!buffer_room(&set->bytes, string.n + 1) || !array_push(&set->starts, set->bytes.n))
            return false;
        buffer_add(&set->bytes, string.at, string.n);
        buffer_putc(&set->bytes, '\0');
        *cell = (uint32_t)set->starts.n;
    }
    *number = *cell - 1;
    return true;
}

bool string_set_find(const string_set *set, slice string, uint32_t *number)
{
    uint32_t cell = set->table ? *find_cell(set, string) : 0;
    *number = cell - 1;
    return cell != 0;
}

void string_set_free(string_set *set)
{
    buffer_free(&set->bytes);
    free(set->starts.at);
    free(set->table);
    *set = (string_set){};
}
