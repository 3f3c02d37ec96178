/* What the routes that take texts as JSON share. */
#ifndef HLD_SERVER_TEXTS_H
#define HLD_SERVER_TEXTS_H

#include <json-c/json.h>

#include "request.h"

#define MAX_JSON_BYTES 8000000

typedef struct {
    request *request;
    json_object *body;
    seat *seat, *file_seat;
    hld_scorer *own_scorer; /* Where the request has options of its own. */
    hld_result unreadable;
    hld_error fault;
} text_call;

/* Waits for a seat, parses the body, takes its options, and has `answer` write the JSON. */
void answer_texts(request *r, void (*answer)(text_call *call));

/* Refuses a list that is too long. */
bool count_texts(size_t *out, text_call *call, json_object *list);

/* Each result lasts until the next. What cannot be read gives one whose score is NAN, with a
 * reason. Null where the request is refused. */
const hld_result *score_text(text_call *call, const char *text, size_t length);
const hld_result *score_value(text_call *call, json_object *value);

/* The same for a protocol that has no such result: it refuses instead, naming the field. */
const hld_result *score_or_refuse(text_call *call, json_object *value, const char *field);

/* POST /v1/detect */
void answer_detect(text_call *call);

#endif
