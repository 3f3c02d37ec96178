/* Walks the XML parts of an office document. Names come without their prefixes, since the dialects
 * differ in namespaces and not in names. The only user of Expat. */
#ifndef HLD_FORMATS_XML_H
#define HLD_FORMATS_XML_H

#include <string.h>

#include "formats/archive.h"

#define MAX_XML_DEPTH 512

typedef struct {
    /* False passes over the element: nothing more is heard of it. */
    bool (*start)(void *context, const char *name, const char **attributes);
    void (*end)(void *context, const char *name); /* May be null, */
    void (*text)(void *context, slice text);      /* and so may this. */
    void *context;
} xml_handler;

hld_status xml_read_part(archive *package, const char *part, const xml_handler *handler,
                         hld_error *err);

/* "" if the element lacks it. */
const char *xml_attribute(const char **attributes, const char *name);

static inline bool xml_is(const char *name, const char *wanted)
{
    /* Most names are a letter or two, and differ at once. */
    return name[0] == wanted[0] && (!wanted[0] || name[1] == wanted[1]) &&
           (!wanted[0] || !wanted[1] || strcmp(name + 2, wanted + 2) == 0);
}

#endif
