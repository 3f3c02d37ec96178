/* From lines in reading order to paragraphs, tables and footnotes, with broken words mended. */
#ifndef HLD_FORMATS_PDF_PARAGRAPHS_H
#define HLD_FORMATS_PDF_PARAGRAPHS_H

#include "formats/pdf_layout.h"
#include "formats/prose.h"

/* False when out of memory. */
bool add_pdf_paragraphs(prose *out, const pdf_pages *pages);

#endif
