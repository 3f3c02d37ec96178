#include "pretrained/spacy/ruler.h"

#include "text/python_str.h"

#define MAX_RULES 16384
#define MAX_PATTERN_WORDS 64

static const char *const fact_names[N_FACTS] = {"TAG", "POS", "DEP", "LOWER", "IS_SPACE"};

typedef struct {
    attribute_ruler *ruler;
    label_names *names;
    spacy_folder *folder;
} rule_reader;

/* N_FACTS where there is none of that name. */
static uint32_t fact_named(slice name)
{
    uint32_t fact = 0;
    while (fact < N_FACTS && !slice_is_any_case(name, fact_names[fact]))
        fact++;
    return fact;
}

static hld_status add_value(const rule_reader *in, uint32_t fact, packed value)
{
    attribute_ruler *r = in->ruler;
    slice text = packed_bytes(value);
    uint32_t number = packed_is_true(value);
    if ((fact == FACT_IS_SPACE) == (text.at != nullptr))
        return fail_unsupported(in->folder, "a value of %s has the wrong type", fact_names[fact]);
    /* A label that the pipeline never gives matches nothing. */
    if (fact < N_SPACY_LABEL_KINDS && !string_set_find(&in->names->of[fact], text, &number))
        return HLD_OK;
    if (fact == FACT_LOWER && !string_set_add(&r->words, text, &number))
        return fail_memory(in->folder->err);
    number += fact == FACT_LOWER;
    return array_push(&r->values, number) ? HLD_OK : fail_memory(in->folder->err);
}

/* `values` is a list, or one value. */
static hld_status add_test(const rule_reader *in, rule_test test, packed values)
{
    attribute_ruler *r = in->ruler;
    test.first_value = (uint32_t)r->values.n;
    if (!packed_is_array(values))
        TRY(add_value(in, test.fact, values));
    for (size_t i = 0; i < packed_length(values); i++)
        TRY(add_value(in, test.fact, packed_item(values, i)));
    test.end_value = (uint32_t)r->values.n;
    return array_push(&r->tests, test) ? HLD_OK : fail_memory(in->folder->err);
}

static hld_status add_tests(const rule_reader *in, int32_t offset, slice name, packed wanted)
{
    rule_test test = {.offset = offset, .fact = fact_named(name)};
    if (test.fact == N_FACTS)
        return fail_unsupported(in->folder, "a pattern uses '%.*s'", QUOTED(name));
    if (!packed_is_map(wanted))
        return add_test(in, test, wanted);
    for (size_t i = 0; i < packed_length(wanted); i++) {
        slice relation = packed_bytes(packed_key(wanted, i));
        test.negated = slice_is_any_case(relation, "NOT_IN");
        if (!test.negated && !slice_is_any_case(relation, "IN"))
            return fail_unsupported(in->folder, "a pattern uses '%.*s'", QUOTED(relation));
        TRY(add_test(in, test, packed_item(wanted, i)));
    }
    return HLD_OK;
}

/* A negative `index` counts from the pattern's end. */
static hld_status add_rule(const rule_reader *in, attribute_rule rule, packed pattern,
                           int64_t index)
{
    attribute_ruler *r = in->ruler;
    int64_t n = (int64_t)packed_length(pattern), target = index < 0 ? index + n : index;
    if (target < 0 || target >= n)
        return fail_damaged(in->folder, "a rule points outside its pattern");
    if (n > MAX_PATTERN_WORDS || r->rules.n == MAX_RULES)
        return fail_unsupported(in->folder, "its patterns are too long or too many");
    rule.n_before = (uint32_t)target;
    rule.n_after = (uint32_t)(n - 1 - target);
    rule.first_test = (uint32_t)r->tests.n;
    for (int64_t i = 0; i < n; i++) {
        packed word = packed_item(pattern, i);
        for (size_t k = 0; k < packed_length(word); k++)
            TRY(add_tests(in, (int32_t)(i - target), packed_bytes(packed_key(word, k)),
                          packed_item(word, k)));
    }
    rule.end_test = (uint32_t)r->tests.n;
    return array_push(&r->rules, rule) ? HLD_OK : fail_memory(in->folder->err);
}

/* Leaves out rules that set only what this runtime does not give, such as lemmas. */
static hld_status read_entry(const rule_reader *in, packed entry)
{
    packed changes = packed_member(entry, "attrs"), patterns = packed_member(entry, "patterns");
    if (!packed_is_map(changes) || !packed_is_array(patterns))
        return fail_damaged(in->folder, "a rule lacks its patterns or its attributes");
    attribute_rule rule = {};
    bool matters = false;
    for (size_t i = 0; i < packed_length(changes); i++) {
        uint32_t kind = fact_named(packed_bytes(packed_key(changes, i)));
        slice label = packed_bytes(packed_item(changes, i));
        if (kind >= N_SPACY_LABEL_KINDS)
            continue;
        if (!label.at)
            return fail_unsupported(in->folder, "a rule gives a label by number");
        TRY(label_names_add(&rule.labels[kind], in->names, kind, label, in->folder));
        matters = rule.sets[kind] = true;
    }
    int64_t index = (int64_t)packed_integer(packed_member(entry, "index"), 0);
    for (size_t i = 0; matters && i < packed_length(patterns); i++)
        TRY(add_rule(in, rule, packed_item(patterns, i), index));
    return HLD_OK;
}

static bool passes(const attribute_ruler *r, const rule_test *test, uint32_t value)
{
    for (size_t i = test->first_value; i < test->end_value; i++) {
        if (r->values.at[i] == value)
            return !test->negated;
    }
    return test->negated;
}

static bool allows_tag(const attribute_ruler *r, const attribute_rule *rule, uint32_t tag)
{
    for (size_t i = rule->first_test; i < rule->end_test; i++) {
        const rule_test *test = &r->tests.at[i];
        if (test->offset == 0 && test->fact == SPACY_TAG && !passes(r, test, tag))
            return false;
    }
    return true;
}

hld_status ruler_read(attribute_ruler *r, label_names *names, spacy_folder *f)
{
    packed entries = nullptr;
    TRY(folder_read_packed(&entries, f, "attribute_ruler/patterns"));
    if (!packed_is_array(entries))
        return fail_damaged(f, "it is not a list of rules");
    const rule_reader in = {r, names, f};
    for (size_t i = 0; i < packed_length(entries); i++)
        TRY(read_entry(&in, packed_item(entries, i)));
    for (uint32_t tag = 0; tag < string_set_count(&names->of[SPACY_TAG]); tag++) {
        for (uint32_t i = 0; i < r->rules.n; i++) {
            if (allows_tag(r, &r->rules.at[i], tag) && !array_push(&r->candidates[tag], i))
                return fail_memory(f->err);
        }
    }
    return HLD_OK;
}

void ruler_free(attribute_ruler *r)
{
    free(r->rules.at);
    free(r->tests.at);
    free(r->values.at);
    string_set_free(&r->words);
    for (size_t tag = 0; tag < MAX_SPACY_LABELS; tag++)
        free(r->candidates[tag].at);
}

void ruler_scratch_free(ruler_scratch *s)
{
    free(s->facts.at);
    buffer_free(&s->lower);
}

static bool note_facts(ruler_scratch *s, const attribute_ruler *r, const spacy_token *tokens,
                       const split_text *text)
{
    if (!array_resize(&s->facts, text->n))
        return false;
    for (size_t i = 0; i < text->n; i++) {
        uint32_t number = 0;
        s->lower.n = 0;
        python_lower(&s->lower, word_text(text->text.at, &text->words[i]));
        bool is_listed = string_set_find(&r->words, buffer_slice(&s->lower), &number);
        s->facts.at[i] = (word_facts){{tokens[i].tag, tokens[i].pos, tokens[i].dep,
                                       is_listed ? 1 + number : 0, text->words[i].is_space}};
    }
    return !s->lower.failed;
}

static bool rule_matches(const attribute_ruler *r, const attribute_rule *rule,
                         const word_facts *facts)
{
    for (size_t i = rule->first_test; i < rule->end_test; i++) {
        const rule_test *test = &r->tests.at[i];
        if (!passes(r, test, facts[test->offset].of[test->fact]))
            return false;
    }
    return true;
}

bool ruler_apply(spacy_token *tokens, const attribute_ruler *r, const split_text *text,
                 ruler_scratch *s)
{
    if (!note_facts(s, r, tokens, text))
        return false;
    for (size_t i = 0; i < text->n; i++) {
        const word_facts *facts = &s->facts.at[i];
        uint32_t tag = facts->of[SPACY_TAG];
        for (size_t k = 0; k < r->candidates[tag].n; k++) {
            const attribute_rule *rule = &r->rules.at[r->candidates[tag].at[k]];
            if (i < rule->n_before || i + rule->n_after >= text->n || !rule_matches(r, rule, facts))
                continue;
            for (spacy_label_kind kind = 0; kind < N_SPACY_LABEL_KINDS; kind++) {
                if (rule->sets[kind])
                    *label_of(&tokens[i], kind) = rule->labels[kind];
            }
        }
    }
    return true;
}
