/* From the place of each word of a PDF to its paragraphs. Poppler's own order of columns is often
 * wrong, so that is found again. */
#ifndef HLD_FORMATS_PDF_WORDS_H
#define HLD_FORMATS_PDF_WORDS_H

#include "formats/prose.h"

/* A document_reader for what `pdftotext -tsv` writes. */
hld_status read_pdf_words(prose *out, slice table, hld_error *err);

#endif
