/* Excel's workbooks (ECMA-376, part 1, chapter 18). Each sheet is handed on as CSV, so that it is
 * read exactly as its export would be. */
#ifndef HLD_FORMATS_XLSX_H
#define HLD_FORMATS_XLSX_H

#include "formats/archive.h"

typedef struct workbook workbook;

/* The package must outlive it. */
hld_status workbook_open(workbook **out, archive *package, hld_error *err);
void workbook_close(workbook *book);

/* Hidden sheets do not count. */
size_t workbook_count(const workbook *book);
const char *workbook_sheet_name(const workbook *book, size_t sheet);

/* Replaces `out` with the sheet. A formula gives the value that was saved with it. */
hld_status workbook_sheet_as_csv(buffer *out, workbook *book, size_t sheet, hld_error *err);

#endif
