#include "formats/relationships.h"

#include <stdio.h>

#include "base/error.h"
#include "formats/xml.h"

/* Whether the key is new. */
static bool add_key(relationships *r, string_set *keys, const char *key)
{
    size_t n_before = string_set_count(keys);
    uint32_t number;
    r->targets.failed |= !string_set_add(keys, slice_of(key), &number);
    return string_set_count(keys) > n_before;
}

static bool on_relationship(void *context, const char *name, const char **attributes)
{
    relationships *r = context;
    if (!xml_is(name, "Relationship") ||
        xml_is(xml_attribute(attributes, "TargetMode"), "External"))
        return true;
    const char *type = strrchr(xml_attribute(attributes, "Type"), '/');
    if (add_key(r, &r->ids, xml_attribute(attributes, "Id")))
        r->targets.failed |= !array_push(&r->by_id, r->targets.n);
    if (type && add_key(r, &r->types, type + 1))
        r->targets.failed |= !array_push(&r->by_type, r->targets.n);
    buffer_puts(&r->targets, xml_attribute(attributes, "Target"));
    buffer_putc(&r->targets, '\0');
    return true;
}

/* The package's own `source` is "". */
static hld_status read_relationships(relationships *r, archive *package, const char *source,
                                     hld_error *err)
{
    const char *slash = strrchr(source, '/'), *file = slash ? slash + 1 : source;
    char list[2 * MAX_PART_NAME];
    *r = (relationships){.package = package};
    snprintf(r->folder, sizeof r->folder, "%.*s", (int)(file - source), source);
    snprintf(list, sizeof list, "%s_rels/%s.rels", r->folder, file);
    if (archive_find(package, list) != NO_MEMBER)
        TRY(xml_read_part(package, list, &(xml_handler){.start = on_relationship, .context = r},
                          err));
    return r->targets.failed ? fail_memory(err) : HLD_OK;
}

hld_status read_main_relationships(relationships *out, char part[MAX_PART_NAME], archive *package,
                                   const char *otherwise, hld_error *err)
{
    TRY(read_relationships(out, package, "", err));
    if (!part_by_type(part, out, "officeDocument"))
        snprintf(part, MAX_PART_NAME, "%s", otherwise);
    relationships_free(out);
    return read_relationships(out, package, part, err);
}

void relationships_free(relationships *r)
{
    string_set_free(&r->ids);
    string_set_free(&r->types);
    free(r->by_id.at);
    free(r->by_type.at);
    buffer_free(&r->targets);
    *r = (relationships){};
}

/* A target is a URI, relative to the source's folder unless it starts with a slash. */
static bool resolve(char out[MAX_PART_NAME], const relationships *r, const char *target)
{
    char path[2 * MAX_PART_NAME];
    snprintf(path, sizeof path, "%s%.*s", *target == '/' ? "" : r->folder, MAX_PART_NAME, target);
    size_t n = 0;
    for (slice rest = slice_of(path); rest.n > 0;) {
        slice step = slice_take(&rest, '/');
        if (slice_is(step, "..")) {
            while (n > 0 && out[--n] != '/') {
            }
        } else if (step.n > 0 && !slice_is(step, ".")) {
            if (n + step.n + 1 >= MAX_PART_NAME)
                return false;
            n += (size_t)sprintf(out + n, "%s%.*s", n > 0 ? "/" : "", (int)step.n, step.at);
        }
    }
    out[n] = '\0';
    return archive_find(r->package, out) != NO_MEMBER;
}

bool part_by_id(char out[MAX_PART_NAME], const relationships *r, const char *id)
{
    uint32_t number;
    return string_set_find(&r->ids, slice_of(id), &number) &&
           resolve(out, r, r->targets.at + r->by_id.at[number]);
}

bool part_by_type(char out[MAX_PART_NAME], const relationships *r, const char *type)
{
    uint32_t number;
    return string_set_find(&r->types, slice_of(type), &number) &&
           resolve(out, r, r->targets.at + r->by_type.at[number]);
}
