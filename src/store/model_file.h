/* A model file: named, typed sections, checked once and then used where they lie. */
#ifndef HLD_STORE_MODEL_FILE_H
#define HLD_STORE_MODEL_FILE_H

#include "base/array.h"
#include "hld.h"

/* The values are stored in files. */
typedef enum {
    SECTION_TEXT = 1, /* UTF-8 with a terminator, which its count includes. */
    SECTION_I8 = 2,
    SECTION_I16 = 3,
    SECTION_U32 = 4,
    SECTION_F64 = 5,
    SECTION_F32 = 6
} section_type;

/* 0 for an unknown type. */
size_t section_item_size(uint64_t type);

typedef struct {
    const char *name;
    section_type type;
    const void *items;
    size_t count;
} section;

typedef struct {
    const char *bytes;
    size_t size;
    void *copy, *mapping; /* Whichever holds the bytes; neither in a view. */
    char *path;           /* For messages. */
    uint64_t version, digest;
    size_t n_sections;
} model_file;

/* Whether the file starts as a model file does. */
bool is_model_file(const char *path);

/* A copy is safe from whatever happens to the file, and its huge pages make look-ups faster.
 * A mapping is one for all processes, but changes or vanishes if the file is written into. */
typedef enum {
    HOLD_COPY,
    HOLD_MAPPING_IF_READ_ONLY,
    HOLD_MAPPING
} file_holding;

hld_status model_file_open(model_file *file, const char *path, file_holding holding,
                           hld_error *err);

/* The same checks on bytes in memory, which must outlive the file and be 8-byte aligned. */
hld_status model_file_view(model_file *file, slice bytes, const char *path, hld_error *err);

void model_file_close(model_file *file);

section model_file_section(const model_file *file, size_t index);

bool model_file_has(const model_file *file, const char *part, const char *field, section_type type);

/* Sections are named "<part>.<field>". Each of these refuses a file that lacks the section or
 * holds another type under its name. */
hld_status model_file_get(section *out, const model_file *file, const char *part, const char *field,
                          section_type type, hld_error *err);
hld_status model_file_text(const char **out, const model_file *file, const char *part,
                           const char *field, hld_error *err);

/* Exactly `count` finite numbers. */
hld_status model_file_numbers(const double **out, const model_file *file, const char *part,
                              const char *field, size_t count, hld_error *err);

/* One number within those limits. */
hld_status model_file_setting(double *out, const model_file *file, const char *part,
                              const char *field, double least, double most, hld_error *err);

/* Exactly `count` items. */
hld_status model_file_items(const void **out, const model_file *file, const char *part,
                            const char *field, section_type type, size_t count, hld_error *err);

/* A table of rows of `width` items, whose number of rows is a power of two: `*row_mask` + 1. */
hld_status model_file_table(const void **out, uint32_t *row_mask, const model_file *file,
                            const char *part, const char *field, section_type type, size_t width,
                            hld_error *err);

/* For a part that finds one of its sections inconsistent. */
void set_damaged(hld_error *err, const model_file *file, const char *part, const char *field);
#define fail_damaged(err, file, part, field) (set_damaged(err, file, part, field), HLD_ERR_MODEL)

#endif
