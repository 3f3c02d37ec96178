/* How the parts of an Office Open XML package point to each other (ECMA-376, part 2). */
#ifndef HLD_FORMATS_RELATIONSHIPS_H
#define HLD_FORMATS_RELATIONSHIPS_H

#include "base/string_set.h"
#include "formats/archive.h"

#define MAX_PART_NAME 256

/* Those of one part. */
typedef struct {
    archive *package;
    char folder[MAX_PART_NAME];
    string_set ids, types;
    ARRAY(size_t) by_id, by_type; /* Where the first target of each is, within `targets`. */
    buffer targets;
} relationships;

/* Those of the package's main part, which it names in `part`. `otherwise` is its usual name.
 * Free them even where this fails. */
hld_status read_main_relationships(relationships *out, char part[MAX_PART_NAME], archive *package,
                                   const char *otherwise, hld_error *err);
void relationships_free(relationships *r);

/* Each is false if the package has no such part. A type is its last word, such as "styles". */
bool part_by_id(char out[MAX_PART_NAME], const relationships *r, const char *id);
bool part_by_type(char out[MAX_PART_NAME], const relationships *r, const char *type);

#endif
