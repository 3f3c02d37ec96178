/* A model file, which scores a text if it opens. The input is a file, whose length and digest are
 * put right; or a bundle of sections, each named by its type's digit and its own name, with the
 * folders of its pretrained parts. */
#include <sanitizer/asan_interface.h>
#include <stdio.h>

#include "base/hash.h"
#include "detect/model.h"
#include "fuzz/bundle.h"
#include "fuzz/results.h"
#include "store/layout.h"
#include "store/model_writer.h"

/* The text for an input that has none. Model-written. */
#define TEXT "It is worth noting that the results were mixed. We went home, and it rained all day."

static void seal(buffer *image, slice input)
{
    buffer_add(image, input.at, input.n);
    if (image->n < HEADER_SIZE)
        return;
    store_u64(image->at + HEADER_LENGTH, image->n);
    store_u64(image->at + HEADER_DIGEST,
              hash_bytes(image->at + HEADER_SECTIONS, image->n - HEADER_SECTIONS));
}

static void assemble(buffer *image, slice bundle)
{
    model_writer writer = {};
    for (entry e; take_entry(&e, &bundle);) {
        unsigned type = e.name.n > 0 ? (unsigned)(e.name.at[0] - '0') : 0;
        if (type < SECTION_TEXT || type > SECTION_F32)
            continue;
        char name[ENTRY_TYPE], *field = name;
        snprintf(name, sizeof name, "%.*s", (int)e.name.n - 1, e.name.at + 1);
        const char *part = strsep(&field, ".");
        buffer items = {};
        buffer_add(&items, e.bytes.at, e.bytes.n);
        buffer_add(&items, "", type == SECTION_TEXT);
        model_writer_add(&writer, part, field ? field : "", type, items.at,
                         items.n / section_item_size(type));
        buffer_add(&writer.body, (char[SECTION_ALIGNMENT]){}, SECTION_ALIGNMENT);
        buffer_free(&items);
    }
    require(model_writer_image(image, &writer, nullptr) == HLD_OK);
    model_writer_free(&writer);
}

/* So that a read past the end of any section shows. */
static void guard_sections(const model_file *file)
{
    for (size_t i = 0; i < file->n_sections; i++) {
        section s = model_file_section(file, i);
        ASAN_POISON_MEMORY_REGION((const char *)s.items + s.count * section_item_size(s.type),
                                  SECTION_ALIGNMENT);
    }
}

static int discard(void *, const char *, size_t)
{
    return 0;
}

static void use(const hld_model *model, const hld_options *options, slice text)
{
    hld_job job = {.options = options, .sink.write = discard};
    hld_describe(model, &job, nullptr);
    hld_scorer *scorer;
    const hld_result *result;
    if (hld_scorer_new(model, options, &scorer, nullptr) != HLD_OK)
        return;
    if (hld_score(scorer, text.at, text.n, &result, nullptr) == HLD_OK) {
        require_sound_result(result, text);
        hld_render(model, result, text.at, text.n, options, job.sink, nullptr);
    }
    hld_scorer_free(scorer);
}

void fuzz(slice input)
{
    bool is_bundle = take_entry(&(entry){}, &(slice){input.at, input.n});
    buffer image = {};
    (is_bundle ? assemble : seal)(&image, input);
    write_file("model.hld", buffer_slice(&image));
    buffer_free(&image);
    write_entries(input);

    /* With every part's folder named here, no path in the input is ever opened. */
    hld_options *options = options_of((const char *[]){
        "syntax", "./in/syntax", "encoder", "./in/encoder", "lm", "./in/lm", "observer", "./in/lm",
        "cache-size", "0", "explain", "true", "format", "jsonl", "cascade",
        find_entry(input, "cascade").n > 0 ? "true" : "false", nullptr});
    hld_model *model;
    if (hld_model_open("model.hld", options, &model, nullptr) == HLD_OK) {
        if (is_bundle)
            guard_sections(&model->file);
        use(model, options, is_bundle ? find_entry(input, "text") : slice_of(TEXT));
        ASAN_UNPOISON_MEMORY_REGION(model->file.bytes, model->file.size);
        hld_model_close(model);
    }
    hld_options_free(options);
}
