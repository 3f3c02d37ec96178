/* Cuts a job's inputs into records, each the bytes of one document. This is the one step that runs
 * on a single thread, so it finds where rows end and leaves their parsing to the workers. */
#ifndef HLD_FORMATS_RECORDS_H
#define HLD_FORMATS_RECORDS_H

#include "formats/readers.h"

typedef enum {
    RECORD_FILE,
    RECORD_JSON,
    RECORD_CELLS, /* A table's row, with a terminator after each cell. */
    RECORD_FAULT  /* The bytes say why there is no document. */
} record_kind;

typedef struct {
    record_kind kind;
    document_reader reader; /* For a file that is not plain text. */
    /* Within the batch's bytes. A terminator follows the path and the record. */
    size_t path, start, n;
    uint64_t line; /* Where it starts, from 1; 0 for a whole file. */
    uint64_t row;  /* Its line in JSON lines, its place in an array; 0 for a whole file. */
    size_t digest; /* Where the file's SHA-256 is within the batch's bytes, or 0. */
    /* For a table, whose `line` counts rows. The columns' names follow the path. */
    bool in_table;
    size_t n_columns, text_column;
} record;

/* A zeroed one is ready. */
typedef struct {
    buffer bytes;
    ARRAY(record) records;
    uint64_t input_bytes; /* Of all files, up to the end of this batch. */
} record_batch;

void record_batch_free(record_batch *batch);

typedef struct record_reader record_reader;

/* Reads the job's inputs, then its files. Null when out of memory. The job must outlive it. */
record_reader *record_reader_new(const hld_job *job, bool digests);
void record_reader_free(record_reader *reader);

/* Replaces the batch with the next one, which is empty only at the end. It does not wait for a
 * pipe while it has records to hand over. Faults in the inputs become records, not errors. */
hld_status read_records(record_batch *batch, record_reader *reader, bool just_one, hld_error *err);

#endif
