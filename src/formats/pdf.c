/* PDF, through Poppler's pdftotext, which is not linked because of its licence. */
#include <string.h>

#include "base/error.h"
#include "formats/converter.h"
#include "formats/pdf_words.h"
#include "formats/readers.h"

static hld_status explain_failure(const conversion *c, hld_error *err)
{
    if (strstr(c->complaint, "password") || strstr(c->complaint, "not allowed"))
        return fail(err, HLD_ERR_INPUT, "a PDF encrypted with a password; save a copy without one");
    if (strstr(c->complaint, "pdftotext version"))
        return fail(err, HLD_ERR_INPUT,
                    "reading a PDF needs pdftotext from Poppler 22.05 or later");
    return fail(err, HLD_ERR_INPUT, "the PDF is damaged or cut short; ask for a new copy");
}

hld_status read_pdf(prose *out, slice bytes, hld_error *err)
{
    static const char *const arguments[] = {"pdftotext", "-tsv", "-enc", "UTF-8",
                                            "-",         "-",    nullptr};
    conversion c;
    hld_status status = run_converter(&c, arguments, "poppler-utils", bytes, err);
    if (status == HLD_OK)
        status = c.succeeded && c.output.n > 0 ? read_pdf_words(out, buffer_slice(&c.output), err)
                                               : explain_failure(&c, err);
    buffer_free(&c.output);
    return status;
}
