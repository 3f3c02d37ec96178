/* hld eval: scores labelled documents, and measures the whole set and each part of it. */
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/string_set.h"
#include "detect/model.h"
#include "jobs/documents.h"
#include "jobs/labels.h"
#include "jobs/scorers.h"
#include "report/measures.h"

#define MAX_FIELDS 8
#define MAX_FIELD_BYTES 200
#define MAX_VALUES 1000

typedef struct {
    outcome outcome;
    uint32_t values[MAX_FIELDS]; /* Its value of each field, by number. */
} row;

/* The texts that share one value of one field; all texts where `field` is MAX_FIELDS. */
typedef struct {
    size_t field;
    uint32_t value;
    measures measures;
} subset;

typedef struct {
    job *job;
    scorer_set scorers;
    size_t n_fields;
    char fields[MAX_FIELDS][MAX_FIELD_BYTES];
    string_set values[MAX_FIELDS];
    string_set groups;
    ARRAY(row) rows;
    ARRAY(subset) subsets;
} evaluation;

static hld_status read_fields(evaluation *e, const char *list, hld_error *err)
{
    for (slice rest = slice_of(list ? list : ""); rest.n > 0;) {
        slice name = slice_trim(slice_take(&rest, ','));
        if (e->n_fields == MAX_FIELDS || name.n == 0 || name.n >= MAX_FIELD_BYTES)
            return fail(err, HLD_ERR_ARGUMENT, "--by takes up to %d names, with commas between",
                        MAX_FIELDS);
        memcpy(e->fields[e->n_fields++], name.at, name.n);
    }
    return HLD_OK;
}

static slice value_of(const char *field, const document *doc, size_t words)
{
    /* Padded, so that they sort by length. */
    static const char *const lengths[] = {"   0-49",  "  50-99",  " 100-199",
                                          " 200-399", " 400-799", "800+"};
    slice value = slice_of("(none)");
    if (strcmp(field, "@file") == 0) {
        value = slice_of(doc->path);
    } else if (strcmp(field, "@length") == 0) {
        size_t band = 0;
        while (band + 1 < COUNT_OF(lengths) && words >= (size_t)50 << band)
            band++;
        value = slice_of(lengths[band]);
    } else {
        document_field(&value, doc, field);
    }
    return value;
}

/* What a worker passes on: an outcome, its group's hash, and each value after its length. */
static hld_status score_document(void *context, buffer *out, size_t worker, const document *doc,
                                 hld_error *err)
{
    evaluation *e = context;
    text_label label;
    const hld_result *result;
    TRY(document_label(&label, doc, e->job->options, err));
    TRY(scorers_score(&result, &e->scorers, worker, doc->text, err));
    outcome o = {
        .score = result->score, .machine = label != LABEL_HUMAN, .verdict = result->verdict};
    uint64_t group = field_hash(doc, "group", hash_bytes(doc->text.at, doc->text.n));
    buffer_add(out, &o, sizeof o);
    buffer_add(out, &group, sizeof group);
    for (size_t i = 0; i < e->n_fields; i++) {
        slice value = value_of(e->fields[i], doc, result->words);
        buffer_add(out, &value.n, sizeof value.n);
        buffer_add(out, value.at, value.n);
    }
    scorers_done(&e->scorers, worker, doc->text);
    return HLD_OK;
}

static hld_status collect(void *context, slice bytes, hld_error *err)
{
    evaluation *e = context;
    while (bytes.n > 0) {
        row r = {.values = {}};
        slice_read(&r.outcome, &bytes, sizeof r.outcome);
        if (!string_set_add(&e->groups, slice_cut(&bytes, sizeof(uint64_t)), &r.outcome.group))
            return fail_memory(err);
        for (size_t i = 0, length; i < e->n_fields; i++) {
            slice_read(&length, &bytes, sizeof length);
            if (!string_set_add(&e->values[i], slice_cut(&bytes, length), &r.values[i]))
                return fail_memory(err);
            if (r.values[i] >= MAX_VALUES)
                return fail(err, HLD_ERR_ARGUMENT, "--by %s: the field has over %d values",
                            e->fields[i], MAX_VALUES);
        }
        if (!array_push(&e->rows, r))
            return fail_memory(err);
    }
    return HLD_OK;
}

static bool is_in_subset(const row *r, const subset *s)
{
    return s->field == MAX_FIELDS || r->values[s->field] == s->value;
}

/* A subset of one class, such as a generator's texts, is ranked against all of the other class. */
static hld_status measure_subset(void *context, size_t index, size_t, hld_error *err)
{
    evaluation *e = context;
    subset *s = &e->subsets.at[index];
    bool has_class[2] = {false, false};
    for (size_t i = 0; i < e->rows.n; i++)
        has_class[e->rows.at[i].outcome.machine] |= is_in_subset(&e->rows.at[i], s);

    outcome *outcomes = malloc((e->rows.n + 1) * sizeof *outcomes);
    size_t n = 0;
    for (size_t i = 0; outcomes && i < e->rows.n; i++) {
        outcomes[n] = e->rows.at[i].outcome;
        outcomes[n].borrowed = !has_class[outcomes[n].machine];
        n += outcomes[n].borrowed || is_in_subset(&e->rows.at[i], s);
    }
    bool measured = outcomes && measure(&s->measures, outcomes, n, string_set_count(&e->groups));
    free(outcomes);
    if (!measured)
        return fail_memory(err);
    return job_progress(e->job, (hld_progress){"resampling", index, e->subsets.n, 0}, err);
}

static const char *value_name(const evaluation *e, const subset *s)
{
    return string_set_get(&e->values[s->field], s->value).at;
}

/* All texts first, then each field's values in order of name. */
static hld_status list_subsets(evaluation *e, hld_error *err)
{
    if (!array_push(&e->subsets, (subset){.field = MAX_FIELDS}))
        return fail_memory(err);
    for (size_t field = 0; field < e->n_fields; field++) {
        size_t first = e->subsets.n;
        for (uint32_t value = 0; value < string_set_count(&e->values[field]); value++) {
            const subset added = {.field = field, .value = value};
            if (!array_push(&e->subsets, added))
                return fail_memory(err);
            subset *at = &e->subsets.at[e->subsets.n - 1];
            for (; at > e->subsets.at + first &&
                   strcmp(value_name(e, at - 1), value_name(e, &added)) > 0;
                 at--)
                *at = at[-1];
            *at = added;
        }
        if (e->subsets.n == first + 1 &&
            strcmp(value_name(e, &e->subsets.at[first]), "(none)") == 0)
            job_note(e->job, "no row has a field \"%s\"", e->fields[field]);
    }
    return HLD_OK;
}

static hld_status write_measures(evaluation *e, output_format format, hld_error *err)
{
    measured_subset *lines = calloc(e->subsets.n, sizeof *lines);
    if (!lines)
        return fail_memory(err);
    for (size_t i = 0; i < e->subsets.n; i++) {
        const subset *s = &e->subsets.at[i];
        lines[i].measures = &s->measures;
        if (s->field < MAX_FIELDS) {
            lines[i].field = e->fields[s->field];
            lines[i].value = slice_trim(string_set_get(&e->values[s->field], s->value));
        }
    }
    buffer out = {}, models = {};
    scorers_name_models(&models, &e->scorers);
    const measures_context context = {buffer_string(&models), e->job->options->fpr};
    (format == FORMAT_JSONL ? add_measures_json : add_measures_table)(&out, &context, lines,
                                                                      e->subsets.n);
    out.failed |= models.failed;
    buffer_free(&models);
    free(lines);
    return job_write_and_free(e->job, &out, err);
}

static hld_status score_and_measure(evaluation *e, hld_error *err)
{
    job *j = e->job;
    output_format format;
    TRY(job_format(&format, j, FORMAT_CSV, err));
    TRY(read_fields(e, j->options->by, err));
    const document_handler handler = {.stage = "scoring",
                                      .slow = model_has_pretrained_parts(e->scorers.model),
                                      .context = e,
                                      .process = score_document,
                                      .collect = collect};
    TRY(for_each_document(j, &handler, err));
    if (e->rows.n == 0)
        return fail(err, HLD_ERR_INPUT, "there are no labelled texts to evaluate");
    TRY(list_subsets(e, err));
    TRY(run_tasks(measure_subset, e, e->subsets.n, j->n_workers, err));
    return write_measures(e, format, err);
}

static hld_status evaluate(job *j, const hld_model *model, hld_error *err)
{
    evaluation e = {.job = j, .scorers = {.model = model, .options = j->options}};
    hld_status status = score_and_measure(&e, err);
    scorers_free(&e.scorers);
    for (size_t i = 0; i < MAX_FIELDS; i++)
        string_set_free(&e.values[i]);
    string_set_free(&e.groups);
    free(e.rows.at);
    free(e.subsets.at);
    return status;
}

hld_status hld_evaluate(const hld_model *model, hld_job *caller, hld_error *err)
{
    return job_run(evaluate, WRITES_RESULTS, model, caller, err);
}
