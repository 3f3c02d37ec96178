#define _GNU_SOURCE /* strcasestr */
#include "form.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PARSER_BYTES 65536

/* Offsets into the request's input, which holds each part's name and bytes, both terminated. */
typedef struct {
    size_t name, start, n;
    bool is_file;
} part;

typedef struct form {
    struct MHD_PostProcessor *parser;
    size_t n_parts;
    part parts[MAX_FORM_PARTS];
    hld_file files[MAX_FORM_PARTS];
} form;

/* libmicrohttpd decodes none, and a text that is still encoded would get a wrong score. */
static bool is_encoded(const char *encoding)
{
    return encoding && (strcasestr(encoding, "base64") || strcasestr(encoding, "quoted-printable"));
}

static enum MHD_Result take_piece(void *context, enum MHD_ValueKind, const char *field,
                                  const char *file_name, const char *, const char *encoding,
                                  const char *bytes, uint64_t offset, size_t count)
{
    request *r = context;
    form *f = r->form;
    if (is_encoded(encoding))
        return refuse(r, MHD_HTTP_BAD_REQUEST,
                      "a part has a Content-Transfer-Encoding; send its bytes as they are");
    const char *name = file_name ? file_name : field ? field : "";
    part *last = f->n_parts > 0 ? &f->parts[f->n_parts - 1] : nullptr;
    /* The parser may announce a part with no bytes, and then start it again. */
    bool goes_on =
        last && (offset > 0 || (last->n == 0 && !strcmp(name, r->input.at + last->name)));
    if (!goes_on) {
        if (f->n_parts == MAX_FORM_PARTS)
            return refuse(r, MHD_HTTP_CONTENT_TOO_LARGE,
                          "at most %d files at a time; send more as a zip", MAX_FORM_PARTS);
        body_add(&r->input, "", 1);
        last = &f->parts[f->n_parts++];
        *last = (part){r->input.n, r->input.n + strlen(name) + 1, 0, file_name != nullptr};
        body_add(&r->input, name, strlen(name) + 1);
    }
    body_add(&r->input, bytes, count);
    last->n += count;
    return !r->input.failed || refuse_as_busy(r);
}

static bool refuse_as_damaged(request *r)
{
    return refuse(r, MHD_HTTP_BAD_REQUEST, "the multipart body is damaged or cut short");
}

bool form_start(request *r)
{
    static const char multipart[] = MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA;
    const char *type = request_header(r, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (!type || strncasecmp(type, multipart, strlen(multipart)) != 0)
        return true;
    r->form = calloc(1, sizeof *r->form);
    if (!r->form)
        return refuse_as_busy(r);
    r->form->parser = MHD_create_post_processor(r->http, PARSER_BYTES, take_piece, r);
    return r->form->parser ||
           refuse(r, MHD_HTTP_BAD_REQUEST, "the Content-Type has no usable boundary");
}

bool form_add(request *r, const char *bytes, size_t count)
{
    return MHD_post_process(r->form->parser, bytes, count) == MHD_YES || refuse_as_damaged(r);
}

/* Browsers write a quotation mark in a file's name as %22, and leave other percent signs alone. */
static const char *restore_quotes(char *name)
{
    for (char *at = name; (at = strstr(at, "%22")) != nullptr;) {
        *at++ = '"';
        memmove(at, at + 2, strlen(at + 2) + 1);
    }
    return name;
}

bool form_finish(const hld_file **files, size_t *n_files, request *r)
{
    form *f = r->form;
    bool whole = MHD_destroy_post_processor(f->parser) == MHD_YES;
    f->parser = nullptr;
    *files = f->files;
    *n_files = 0;
    if (!whole)
        return refuse_as_damaged(r);
    for (const part *p = f->parts; p < f->parts + f->n_parts; p++) {
        char *name = r->input.at + p->name, *bytes = r->input.at + p->start;
        if (p->is_file)
            f->files[(*n_files)++] = (hld_file){restore_quotes(name), bytes, p->n};
        else if (!request_set_option(r, name, bytes))
            return false;
    }
    return *n_files > 0 || refuse(r, MHD_HTTP_UNPROCESSABLE_CONTENT, "the form holds no file");
}

void form_free(struct form *f)
{
    if (f && f->parser)
        MHD_destroy_post_processor(f->parser);
    free(f);
}
