#include "formats/xml.h"

#include <expat.h>

#include "base/error.h"

static_assert(MAX_XML_DEPTH == 512, "a message gives it");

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
        refuse(w, "nested too deeply, past the limit of 512 levels");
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
    if (!w->skipped_depth)
        w->handler->text(w->handler->context, (slice){text, (size_t)n});
}

/* No word processor writes declarations, and they can swell a small file without bound. */
static void on_document_type(void *context, const char *, const char *, const char *,
                             int has_declarations)
{
    if (has_declarations)
        refuse(context, "it declares entities or attributes of its own");
}

/* In one piece, since Expat 2.5 reads a long tag again from its start with each further one. */
static hld_status parse(xml_walk *w, archive *package, const char *part, hld_error *err)
{
    size_t size;
    TRY(archive_select_part(&size, package, part, err));
    char *room = XML_GetBuffer(w->parser, (int)size + 1);
    if (!room)
        return fail_memory(err);
    TRY(archive_read(package, room, size, &size, err));
    if (XML_ParseBuffer(w->parser, (int)size, XML_TRUE) == XML_STATUS_OK)
        return HLD_OK;
    return fail(err, HLD_ERR_INPUT, "the file is damaged (%s: %s); ask for a new copy", part,
                w->fault ? w->fault : XML_ErrorString(XML_GetErrorCode(w->parser)));
}

hld_status xml_read_part(archive *package, const char *part, const xml_handler *handler,
                         hld_error *err)
{
    xml_walk w = {.handler = handler, .parser = XML_ParserCreate(nullptr)};
    if (!w.parser)
        return fail_memory(err);
    XML_SetUserData(w.parser, &w);
    XML_SetElementHandler(w.parser, on_start, on_end);
    XML_SetCharacterDataHandler(w.parser, handler->text ? on_text : nullptr);
    XML_SetStartDoctypeDeclHandler(w.parser, on_document_type);
    hld_status status = parse(&w, package, part, err);
    XML_ParserFree(w.parser);
    return status;
}
