#include "protocols.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double probability_of(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

/* The likelier label comes first. */
static void add_labels(body *out, const hld_result *r, bool only_first)
{
    bool machine = r->score > 0;
    for (int i = 0; i < (only_first ? 1 : 2); i++, machine = !machine)
        body_printf(out, "%s{\"label\":\"%s\",\"score\":%.17g}", i ? "," : "[",
                    machine ? "machine" : "human",
                    machine ? r->probability : probability_of(-r->score));
    body_puts(out, "]");
}

void answer_hugging_face(text_call *call)
{
    body *out = &call->request->output;
    json_object *inputs = json_object_object_get(call->body, "inputs");
    json_object *parameters = json_object_object_get(call->body, "parameters");
    bool only_first = json_object_get_int(json_object_object_get(parameters, "top_k")) == 1;
    bool is_list = json_object_is_type(inputs, json_type_array);
    size_t n = 1;
    if (is_list && !count_texts(&n, call, inputs))
        return;
    body_puts(out, "[");
    for (size_t i = 0; i < n; i++) {
        char field[32] = "inputs";
        if (is_list)
            snprintf(field, sizeof field, "inputs[%zu]", i);
        const hld_result *r =
            score_or_refuse(call, is_list ? json_object_array_get_idx(inputs, i) : inputs, field);
        if (!r)
            return;
        body_puts(out, i ? "," : "");
        add_labels(out, r, only_first);
    }
    body_puts(out, "]\n");
}

/* Of a text that is flagged in part, "ai" takes the flagged share of its probability, and "mixed"
 * the rest of the probability that it or its strongest passage is a machine's. */
static void add_classes(body *out, const hld_result *r)
{
    double ai = r->probability, any = r->probability;
    for (size_t i = 0; r->verdict == HLD_MIXED && i < r->n_spans; i++)
        any = fmax(any, probability_of(r->spans[i].score));
    if (r->verdict == HLD_MIXED)
        ai *= r->machine_fraction;
    bool flagged = r->n_spans > 0, doubtful = r->verdict == HLD_CANNOT_ASSESS || r->score > 0;
    body_printf(out,
                "\"predicted_class\":\"%s\",\"document_classification\":\"%s\","
                "\"confidence_category\":\"%s\",\"completely_generated_prob\":%.17g,"
                "\"class_probabilities\":{\"ai\":%.17g,\"human\":%.17g,\"mixed\":%.17g},"
                "\"verdict\":\"%s\",\"reason\":",
                !flagged                  ? "human"
                : r->verdict == HLD_MIXED ? "mixed"
                                          : "ai",
                !flagged                  ? "HUMAN_ONLY"
                : r->verdict == HLD_MIXED ? "MIXED"
                                          : "AI_ONLY",
                flagged    ? "high"
                : doubtful ? "low"
                           : "medium",
                ai, ai, 1 - any, any - ai, hld_verdict_name(r->verdict));
    if (r->reason)
        body_add_json_string(out, r->reason, strlen(r->reason));
    else
        body_puts(out, "null");
}

typedef struct {
    hld_token place;
    bool flagged;
} sentence;

/* A copy, since the next call to the scorer ends the result. sentences: [r->n_sentences] */
static void copy_sentences(sentence *sentences, const hld_result *r)
{
    for (size_t i = 0, span = 0; i < r->n_sentences; i++) {
        hld_token place = r->sentences[i];
        while (span < r->n_spans && r->spans[span].end <= place.start)
            span++;
        sentences[i] = (sentence){place, span < r->n_spans && r->spans[span].start < place.end};
    }
}

/* A sentence's probability is what it gets as a text of its own. */
static void add_sentences(text_call *call, const char *text, const sentence *sentences, size_t n)
{
    body *out = &call->request->output;
    double mean = 0;
    body_puts(out, ",\"sentences\":[");
    for (const sentence *s = sentences; s < sentences + n && !out->failed; s++) {
        const hld_result *r =
            score_text(call, text + s->place.start, s->place.end - s->place.start);
        if (!r)
            return;
        mean += r->probability / (double)n;
        body_puts(out, s > sentences ? ",{\"sentence\":" : "{\"sentence\":");
        body_add_json_string(out, text + s->place.start, s->place.end - s->place.start);
        body_printf(out, ",\"generated_prob\":%.17g,\"highlight_sentence_for_ai\":%s}",
                    r->probability, s->flagged ? "true" : "false");
    }
    body_printf(out, "],\"average_generated_prob\":%.17g}]}\n", fmin(mean, 1));
}

void answer_gptzero(text_call *call)
{
    request *asked = call->request;
    json_object *document = json_object_object_get(call->body, "document");
    const hld_result *r = request_set_option(asked, "explain", "true")
                              ? score_or_refuse(call, document, "document")
                              : nullptr;
    if (!r)
        return;
    size_t n = r->n_sentences;
    sentence *sentences = calloc(n + 1, sizeof *sentences);
    if (!sentences) {
        refuse_as_busy(asked);
        return;
    }
    copy_sentences(sentences, r);
    body_printf(&asked->output, "{\"version\":\"%s\",\"documents\":[{", hld_model_id(r->model));
    add_classes(&asked->output, r);
    add_sentences(call, json_object_get_string(document), sentences, n);
    free(sentences);
}
