#include "texts.h"

#include <math.h>
#include <string.h>

#include "../src/base/json_values.h"
#include "../src/formats/surrogates.h"

#define MAX_TEXTS 10000
#define MAX_VALUES 100000

/* A scorer keeps some 20 times its longest text. */
#define LONGEST_BODY_KEPT_WARM 200000

/* The evidence for a text can take 200 times its size. */
#define LONGEST_EXPLAINED_AT_ONCE 1000000

/* As raw bytes they pass through json-c, and the library refuses just the text that holds them. */
static void unescape_lone_surrogates(body *json)
{
    static const char two_halves[JSON_ESCAPE_SIZE + 1] = "\xED\xA0\x80\xED\xA0\x80";
    for (size_t i = 0; i < json->n;) {
        i += find_lone_surrogate(json->at + i, json->n - i);
        if (i < json->n)
            memcpy(json->at + i, two_halves, JSON_ESCAPE_SIZE);
    }
}

static bool parse_body(text_call *call)
{
    request *r = call->request;
    if (json_has_over(MAX_VALUES, r->input.at, r->input.n))
        return refuse(r, MHD_HTTP_CONTENT_TOO_LARGE,
                      "the body has over %d JSON values; send many texts as a file to /v1/files",
                      MAX_VALUES);
    json_tokener *parser = json_tokener_new();
    if (!parser)
        return refuse_as_busy(r);
    unescape_lone_surrogates(&r->input);
    const char *json = r->input.at ? r->input.at : "";
    size_t mark = strncmp(json, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, length = r->input.n - mark;
    /* With the terminator, which tells the parser that nothing more will come. */
    call->body = json_tokener_parse_ex(parser, json + mark, (int)length + 1);
    enum json_tokener_error fault = json_tokener_get_error(parser);
    size_t used = json_tokener_get_parse_end(parser);
    json_tokener_free(parser);
    if (fault != json_tokener_success)
        return refuse(r, MHD_HTTP_BAD_REQUEST, "the body is not valid JSON: %s at byte %zu",
                      json_tokener_error_desc(fault), used + 1);
    return (used >= length && json_object_is_type(call->body, json_type_object)) ||
           refuse(r, MHD_HTTP_BAD_REQUEST,
                  "the body must be one JSON object; send rows or files to /v1/files");
}

/* Other members are passed over, since clients of other services send many. */
static bool take_options(text_call *call)
{
    static const char *const names[] = {"model", "fpr", "ignore-text", "explain"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = json_object_get_string(json_object_object_get(call->body, names[i]));
        if (value && !request_set_option(call->request, names[i], value))
            return false;
    }
    return true;
}

static hld_scorer **scorer_for(text_call *call)
{
    const request *r = call->request;
    return r->options || r->input.n > LONGEST_BODY_KEPT_WARM
               ? &call->own_scorer
               : &call->seat->scorers[r->model][r->explain];
}

void answer_texts(request *r, void (*answer)(text_call *call))
{
    seats *all = &r->server->for_texts;
    text_call call = {.request = r, .seat = request_take_seat(r, all)};
    if (!call.seat)
        return;
    if (parse_body(&call) && take_options(&call))
        answer(&call);
    hld_scorer_free(call.own_scorer);
    json_object_put(call.body);
    if (call.file_seat)
        seats_give_back(&r->server->for_files, call.file_seat);
    seats_give_back(all, call.seat);
}

bool count_texts(size_t *out, text_call *call, json_object *list)
{
    *out = json_object_array_length(list);
    return *out <= MAX_TEXTS ||
           refuse(call->request, MHD_HTTP_CONTENT_TOO_LARGE,
                  "at most %d texts at a time; send more as a file to /v1/files", MAX_TEXTS);
}

static const hld_result *as_unreadable(text_call *call)
{
    call->unreadable = (hld_result){.reason = call->fault.message, .score = NAN};
    return &call->unreadable;
}

/* A long text that is to be explained waits its turn with the uploads, so that the memory for such
 * texts does not grow with the number of threads. */
static bool wait_for_room(text_call *call, size_t length)
{
    request *r = call->request;
    if (!r->explain || length <= LONGEST_EXPLAINED_AT_ONCE || call->file_seat)
        return true;
    return (call->file_seat = request_take_seat(r, &r->server->for_files)) != nullptr;
}

const hld_result *score_text(text_call *call, const char *text, size_t length)
{
    request *r = call->request;
    if (!wait_for_room(call, length))
        return nullptr;
    const hld_result *result = nullptr;
    hld_scorer **scorer = scorer_for(call);
    hld_status status = *scorer ? HLD_OK
                                : hld_scorer_new(r->server->settings.models[r->model],
                                                 request_options(r), scorer, &call->fault);
    if (status == HLD_OK)
        status = hld_score(*scorer, text, length, &result, &call->fault);
    if (status == HLD_ERR_INPUT)
        return as_unreadable(call);
    if (status != HLD_OK)
        refuse_for(r, &call->fault);
    return result;
}

const hld_result *score_value(text_call *call, json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        return score_text(call, json_object_get_string(value),
                          (size_t)json_object_get_string_len(value));
    set_failure(&call->fault, HLD_ERR_INPUT, "the text is %s%s, not a string",
                value ? "a JSON " : "missing or ", json_type_to_name(json_object_get_type(value)));
    return as_unreadable(call);
}

const hld_result *score_or_refuse(text_call *call, json_object *value, const char *field)
{
    const hld_result *result = score_value(call, value);
    if (result != &call->unreadable)
        return result;
    refuse(call->request, MHD_HTTP_UNPROCESSABLE_CONTENT, "\"%s\": %s", field, result->reason);
    return nullptr;
}

static bool add_result(text_call *call, json_object *text)
{
    request *r = call->request;
    const hld_result *result = score_value(call, text);
    const hld_sink sink = {.write = write_output, .context = r};
    hld_error err;
    return result &&
           (hld_render(r->server->settings.models[r->model], result, json_object_get_string(text),
                       (size_t)json_object_get_string_len(text), request_options(r), sink,
                       &err) == HLD_OK ||
            (!r->output.failed && refuse_for(r, &err)));
}

void answer_detect(text_call *call)
{
    request *r = call->request;
    json_object *text = nullptr, *texts = json_object_object_get(call->body, "texts");
    bool has_text = json_object_object_get_ex(call->body, "text", &text);
    size_t n;
    if (has_text && !texts) {
        add_result(call, text);
    } else if (has_text || !json_object_is_type(texts, json_type_array)) {
        refuse(r, MHD_HTTP_UNPROCESSABLE_CONTENT,
               "the body needs either \"text\", a string, or \"texts\", a list of them");
    } else if (count_texts(&n, call, texts)) {
        body_puts(&r->output, "{\"results\":[");
        for (size_t i = 0; i < n && add_result(call, json_object_array_get_idx(texts, i)); i++)
            body_puts(&r->output, i + 1 < n ? "," : "");
        body_puts(&r->output, "]}\n");
    }
}
