#include "formats/xml.h"

#include <expat.h>

#include "base/error.h"

typedef struct {
    const xml_handler *handler;
    XML_Parser parser;
    size_t depth, skipped_depth; /* The second is 0 unless an element is being passed over. */
    const char *fault;
} xml_walk;

static const char *local_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (xml_is(local_name(attributes[0]), name))
            return attributes[1];
    return "";
}

static void refuse(xml_walk *w, const char *fault)
{
    w->fault = fault;
    XML_StopParser(w->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    xml_walk *w = context;
    if (++w->depth >= MAX_XML_DEPTH)
        refuse(w, "nested too deeply");
    else if (!w->skipped_depth &&
             !w->handler->start(w->handler->context, local_name(name), attributes))
        w->skipped_depth = w->depth;
}

static void on_end(void *context, const char *name)
{
    xml_walk *w = context;
    if (!w->skipped_depth && !w->fault && w->handler->end)
        w->handler->end(w->handler->context, local_name(name));
    if (w->skipped_depth == w->depth--)
        w->skipped_depth = 0;
}

static void on_text(void *context, const char *text, int n)
{
    xml_walk *w = context;
    if (!w->skipped_depth && w->handler->text)
        w->handler->text(w->handler->context, (slice){text, (size_t)n});
}

/* No word processor writes these, and they can swell a small file without bound. */
static void on_entity(void *context, const char *, int, const char *, int, const char *,
                      const char *, const char *, const char *)
{
    refuse(context, "it declares entities");
}

static hld_status parse(slice bytes, const char *part, const xml_handler *handler, hld_error *err)
{
    xml_walk w = {.handler = handler, .parser = XML_ParserCreate(nullptr)};
    if (!w.parser)
        return fail_memory(err);
    XML_SetUserData(w.parser, &w);
    XML_SetElementHandler(w.parser, on_start, on_end);
    XML_SetCharacterDataHandler(w.parser, on_text);
    XML_SetEntityDeclHandler(w.parser, on_entity);
    hld_status status = HLD_OK;
    if (XML_Parse(w.parser, bytes.at, (int)bytes.n, XML_TRUE) != XML_STATUS_OK)
        status = fail(err, HLD_ERR_INPUT, "the file is damaged (%s: %s); ask for a new copy", part,
                      w.fault ? w.fault : XML_ErrorString(XML_GetErrorCode(w.parser)));
    XML_ParserFree(w.parser);
    return status;
}

hld_status xml_read_part(archive *package, const char *part, const xml_handler *handler,
                         hld_error *err)
{
    buffer bytes = {};
    hld_status status = archive_load(&bytes, package, part, err);
    if (status == HLD_OK)
        status = parse(buffer_slice(&bytes), part, handler, err);
    buffer_free(&bytes);
    return status;
}
