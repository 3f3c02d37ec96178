#include "store/model_writer.h"

#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "store/layout.h"

static void align(buffer *bytes)
{
    static const char zeros[SECTION_ALIGNMENT];
    buffer_add(bytes, zeros,
               (SECTION_ALIGNMENT - bytes->n % SECTION_ALIGNMENT) % SECTION_ALIGNMENT);
}

static void add_section(model_writer *writer, const char *name, section_type type,
                        const void *items, size_t count)
{
    align(&writer->body);
    char entry[ENTRY_SIZE] = {};
    snprintf(entry + ENTRY_NAME, ENTRY_TYPE - ENTRY_NAME, "%s", name);
    store_u64(entry + ENTRY_TYPE, type);
    store_u64(entry + ENTRY_OFFSET, writer->body.n); /* From the body, until the image is made. */
    store_u64(entry + ENTRY_COUNT, count);
    buffer_add(&writer->table, entry, sizeof entry);
    buffer_add(&writer->body, items, count * section_item_size(type));
}

void model_writer_add(model_writer *writer, const char *part, const char *field, section_type type,
                      const void *items, size_t count)
{
    add_section(writer, name_section(part, field).text, type, items, count);
}

void model_writer_add_number(model_writer *writer, const char *part, const char *field,
                             double number)
{
    model_writer_add(writer, part, field, SECTION_F64, &number, 1);
}

void model_writer_add_text(model_writer *writer, const char *part, const char *field,
                           const char *text)
{
    model_writer_add(writer, part, field, SECTION_TEXT, text, strlen(text) + 1);
}

void model_writer_drop(model_writer *writer, const char *part, const char *field)
{
    const section_name name = name_section(part, field);
    buffer *table = &writer->table;
    for (size_t at = 0; at < table->n; at += ENTRY_SIZE) {
        if (strcmp(table->at + at + ENTRY_NAME, name.text) == 0) {
            table->n -= ENTRY_SIZE;
            memmove(table->at + at, table->at + at + ENTRY_SIZE, table->n - at);
            return;
        }
    }
}

static bool is_among(slice name, const char *const *parts)
{
    slice own = slice_take(&name, '.');
    while (*parts && !slice_is(own, *parts))
        parts++;
    return *parts != nullptr;
}

static bool copy_sections(model_writer *writer, const model_file *from, const char *const *parts,
                          bool of_parts)
{
    bool found = false;
    for (size_t i = 0; i < from->n_sections; i++) {
        section s = model_file_section(from, i);
        if (is_among(slice_of(s.name), parts) == of_parts) {
            add_section(writer, s.name, s.type, s.items, s.count);
            found = true;
        }
    }
    return found;
}

bool model_writer_copy_part(model_writer *writer, const model_file *from, const char *part)
{
    return copy_sections(writer, from, (const char *[]){part, nullptr}, true);
}

void model_writer_copy_all_but(model_writer *writer, const model_file *from,
                               const char *const *parts)
{
    copy_sections(writer, from, parts, false);
}

hld_status model_writer_image(buffer *image, const model_writer *writer, hld_error *err)
{
    const char header[HEADER_SIZE] = FORMAT_MAGIC;
    image->n = 0;
    buffer_add(image, header, sizeof header);
    buffer_add(image, writer->table.at, writer->table.n);
    align(image);
    size_t body_start = image->n;
    buffer_add(image, writer->body.at, writer->body.n);
    if (image->failed || writer->table.failed || writer->body.failed)
        return fail_memory(err);

    size_t n_sections = writer->table.n / ENTRY_SIZE;
    for (size_t i = 0; i < n_sections; i++) {
        char *offset = image->at + HEADER_SIZE + i * ENTRY_SIZE + ENTRY_OFFSET;
        store_u64(offset, load_u64(offset) + body_start);
    }
    store_u64(image->at + HEADER_VERSION, FORMAT_VERSION);
    store_u64(image->at + HEADER_LENGTH, image->n);
    store_u64(image->at + HEADER_SECTIONS, n_sections);
    store_u64(image->at + HEADER_DIGEST,
              hash_bytes(image->at + HEADER_SECTIONS, image->n - HEADER_SECTIONS));
    return HLD_OK;
}

void model_writer_free(model_writer *writer)
{
    buffer_free(&writer->table);
    buffer_free(&writer->body);
}
