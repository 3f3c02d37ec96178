/* hld_render: one result that the caller holds, in any format. */
#include <math.h>

#include "base/error.h"
#include "report/html_document.h"

hld_status hld_render(const hld_model *model, const hld_result *result, const char *text,
                      size_t len, const hld_options *options, hld_sink sink, hld_error *err)
{
    options = options_or_defaults(options);
    output_format format;
    result_style style;
    TRY(format_named(&format, options->format ? options->format : "table", N_FORMATS, err));
    TRY(choose_style(&style, model, format, options, err));
    const reported_document doc = {.text = {text ? text : "", len},
                                   .result = isnan(result->score) ? nullptr : result,
                                   .fault = result->reason ? result->reason : "unreadable"};
    buffer out = {};
    if (format == FORMAT_HTML)
        add_html_fragment(&out, &style, &doc);
    else
        add_result(&out, &style, &doc);
    hld_status status = out.failed ? fail_memory(err) : HLD_OK;
    if (status == HLD_OK && sink.write && sink.write(sink.context, out.at, out.n) != 0)
        status = fail(err, HLD_ERR_STOPPED, "stopped by the caller");
    buffer_free(&out);
    return status;
}
