/* Routes in the shapes of other services, so that their clients need only another address. */
#ifndef HLD_SERVER_PROTOCOLS_H
#define HLD_SERVER_PROTOCOLS_H

#include "texts.h"

/* POST /, as Hugging Face's text classification. */
void answer_hugging_face(text_call *call);

/* POST /v2/predict/text, as GPTZero's. */
void answer_gptzero(text_call *call);

#endif
