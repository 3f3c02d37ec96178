/* Any file through every reader. The bundle's first entry is the file, under its name. Further
 * entries are zipped and take its place, so that mutations reach the XML behind the checksums. A
 * PDF comes as the table of its words, since pdftotext is another program. */
#include <minizip/zip.h>
#include <stdio.h>

#include "base/hash.h"
#include "formats/pdf_words.h"
#include "formats/row_json.h"
#include "fuzz/bundle.h"
#include "text/normalise.h"

/* One in so many files named "long..." is repeated, so that its rows cross the reader's chunks. */
#define LONG_FILE_ODDS 32
#define LONG_FILE_BYTES ((size_t)330 << 10)
#define MAX_NAME_BYTES 64

static voidpf open_stream(voidpf stream, const char *, int)
{
    return stream;
}

static void zip_entries(buffer *out, slice entries)
{
    zlib_filefunc_def functions;
    fill_fopen_filefunc(&functions);
    functions.zopen_file = open_stream;
    require(functions.opaque = open_memstream(&out->at, &out->n));
    zipFile zip = zipOpen2("", APPEND_STATUS_CREATE, nullptr, &functions);
    for (entry e; take_entry(&e, &entries);) {
        char name[MAX_NAME_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)e.name.n, e.name.at);
        require(zipOpenNewFileInZip(zip, name, nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0) ==
                0);
        require(zipWriteInFileInZip(zip, e.bytes.at, (unsigned)e.bytes.n) == ZIP_OK);
    }
    require(zipClose(zip, nullptr) == ZIP_OK);
}

static void check_pdf_words(slice table)
{
    prose found = {};
    buffer text = {};
    if (read_pdf_words(&found, table, nullptr) == HLD_OK)
        require(prose_write(&text, &found, nullptr) == HLD_OK);
    require(check_utf8(buffer_slice(&text), nullptr) == HLD_OK);
    prose_free(&found);
    buffer_free(&text);
}

static void check_record(document *doc, const record_batch *batch, const record *r)
{
    hld_error err = {};
    hld_status status = document_load(doc, batch, r, &err);
    require(status == HLD_OK || (status == HLD_ERR_INPUT && *err.message));
    if (status == HLD_OK && r->kind == RECORD_FILE && r->reader)
        require(check_utf8(doc->text, nullptr) == HLD_OK);
    slice label;
    if (document_field(&label, doc, "meta.label"))
        require(label.at[label.n] == '\0');
    buffer json = {};
    open_row_json(&json, doc, "hld_");
    require(!json.failed);
    buffer_free(&json);
}

static void check_file(const char *name, slice bytes)
{
    const hld_job job = {.files = &(hld_file){name, bytes.at, bytes.n}, .n_files = 1};
    record_reader *reader = record_reader_new(&job, false);
    record_batch batch = {};
    document doc = {.text_field = "text", .id_field = "id"};
    do {
        require(read_records(&batch, reader, false, nullptr) == HLD_OK);
        for (size_t i = 0; i < batch.records.n; i++)
            check_record(&doc, &batch, &batch.records.at[i]);
    } while (batch.records.n > 0);
    document_free(&doc);
    record_batch_free(&batch);
    record_reader_free(reader);
}

void fuzz(slice input)
{
    require(setenv("PATH", "/nonexistent", true) == 0);
    entry file;
    if (!take_entry(&file, &input))
        return;
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)file.name.n, file.name.at);
    buffer made = {};
    if (input.n > 0)
        zip_entries(&made, input);
    bool is_long = input.n == 0 && file.bytes.n > 1000 && strncmp(name, "long", 4) == 0 &&
                   hash_bytes(file.bytes.at, file.bytes.n) % LONG_FILE_ODDS == 0;
    while (is_long && made.n < LONG_FILE_BYTES)
        buffer_add(&made, file.bytes.at, file.bytes.n);
    if (strcmp(name, "pdf") == 0)
        check_pdf_words(file.bytes);
    else
        check_file(name, made.at ? buffer_slice(&made) : file.bytes);
    buffer_free(&made);
}
