/* Builds a model file in memory. A zeroed writer is empty; running out of memory shows at the end.
 */
#ifndef HLD_STORE_MODEL_WRITER_H
#define HLD_STORE_MODEL_WRITER_H

#include "store/model_file.h"

typedef struct {
    buffer table, body;
} model_writer;

/* Copies `count` items as the section "<part>.<field>". */
void model_writer_add(model_writer *writer, const char *part, const char *field, section_type type,
                      const void *items, size_t count);
void model_writer_add_text(model_writer *writer, const char *part, const char *field,
                           const char *text);
void model_writer_add_number(model_writer *writer, const char *part, const char *field,
                             double number);

/* Takes a section out of the table, if it is there. Its bytes stay, so it should be small. */
void model_writer_drop(model_writer *writer, const char *part, const char *field);

/* Copies every section of one part from another file, and says whether there were any. */
bool model_writer_copy_part(model_writer *writer, const model_file *from, const char *part);

/* The list of parts ends with null. */
void model_writer_copy_all_but(model_writer *writer, const model_file *from,
                               const char *const *parts);

/* Puts in `image` a file of the sections so far. More may be added afterwards. */
hld_status model_writer_image(buffer *image, const model_writer *writer, hld_error *err);

void model_writer_free(model_writer *writer);

#endif
