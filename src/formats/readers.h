/* The readers of documents. Each adds the author's text to `out`: tracked changes accepted, and no
 * comments, hidden text, running heads, contents or field codes. Messages do not name the file. */
#ifndef HLD_FORMATS_READERS_H
#define HLD_FORMATS_READERS_H

#include "formats/prose.h"

typedef hld_status (*document_reader)(prose *out, slice bytes, hld_error *err);

hld_status read_docx(prose *out, slice bytes, hld_error *err);
hld_status read_odt(prose *out, slice bytes, hld_error *err);
hld_status read_rtf(prose *out, slice bytes, hld_error *err);
hld_status read_html(prose *out, slice bytes, hld_error *err);
hld_status read_pdf(prose *out, slice bytes, hld_error *err);

#endif
