#include "formats/document.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "formats/csv_rows.h"

bool document_field(slice *out, const document *doc, const char *name)
{
    return doc->row && row_field(out, doc->row, name) != VALUE_NULL;
}

static hld_status extract_text(document *doc, document_reader reader, hld_error *err)
{
    prose found = {};
    doc->extracted.n = 0;
    hld_status status = reader(&found, doc->text, err);
    if (status == HLD_OK)
        status = prose_write(&doc->extracted, &found, err);
    prose_free(&found);
    doc->text = buffer_slice(&doc->extracted);
    if (status == HLD_OK && doc->text.n == 0)
        return fail(err, HLD_ERR_INPUT,
                    "the document holds no text; if it has pictures of pages, ask for the original "
                    "or run OCR on them");
    return status;
}

static hld_status take_text(document *doc, const record *r, hld_error *err)
{
    slice bytes = doc->text;
    if (r->kind == RECORD_FAULT)
        return fail(err, HLD_ERR_INPUT, "%s", bytes.at);
    if (r->kind == RECORD_FILE)
        return r->reader ? extract_text(doc, r->reader, err) : HLD_OK;
    if (!doc->row && !(doc->row = row_new()))
        return fail_memory(err);
    if (r->kind == RECORD_CELLS) {
        doc->text = cell_at(bytes, r->text_column);
        return row_take_cells(doc->row, bytes, strchr(doc->path, '\0') + 1, r->n_columns, err);
    }
    TRY(row_take_json(doc->row, bytes, err));
    return row_text(&doc->text, doc->row, doc->text_field, err);
}

static void take_id(document *doc, const record *r)
{
    bool is_row = doc->row && row_exists(doc->row);
    value_kind kind = is_row ? row_field(&doc->id, doc->row, doc->id_field) : VALUE_NULL;
    doc->lacks_id = is_row && kind == VALUE_NULL;
    doc->id_is_number = kind == VALUE_INTEGER;
    if (kind != VALUE_NULL && kind != VALUE_HUGE_INTEGER &&
        (!r->in_table || slice_trim(doc->id).n > 0))
        return;
    doc->made_id.n = 0;
    buffer_puts(&doc->made_id, doc->path);
    if (r->row > 0)
        buffer_printf(&doc->made_id, ":%" PRIu64, r->row);
    doc->id = buffer_slice(&doc->made_id);
}

hld_status document_load(document *doc, const record_batch *batch, const record *r, hld_error *err)
{
    if (doc->row)
        row_clear(doc->row);
    doc->path = batch->bytes.at + r->path;
    doc->line = r->line;
    doc->unit = r->in_table ? "row" : "line";
    doc->sha256 = r->digest ? batch->bytes.at + r->digest : nullptr;
    doc->text = (slice){batch->bytes.at + r->start, r->n};
    hld_status status = take_text(doc, r, err);
    take_id(doc, r);
    return doc->made_id.failed ? fail_memory(err) : status;
}

void document_free(document *doc)
{
    row_free(doc->row);
    buffer_free(&doc->made_id);
    buffer_free(&doc->extracted);
    *doc = (document){.text_field = doc->text_field, .id_field = doc->id_field};
}
