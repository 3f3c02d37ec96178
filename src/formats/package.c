#include "formats/package.h"

#include <string.h>

#include "base/error.h"
#include "formats/sniff.h"

#define MAX_MEDIA_TYPE 128

static bool has_member_in(const archive *a, const char *folder)
{
    for (size_t i = 0; i < archive_count(a); i++)
        if (strncmp(archive_name(a, i), folder, strlen(folder)) == 0)
            return true;
    return false;
}

static hld_status recognise_by_media_type(package_kind *out, archive *a, hld_error *err)
{
    char type[MAX_MEDIA_TYPE + 1] = {};
    size_t size;
    TRY(archive_select_part(&size, a, "mimetype", err));
    TRY(archive_read(a, type, MAX_MEDIA_TYPE, &size, err));
    if (strstr(type, "opendocument.text"))
        *out = PACKAGE_ODT;
    else if (strstr(type, "opendocument.spreadsheet"))
        return refuse_format("an OpenDocument spreadsheet", "save it as XLSX or CSV", err);
    else if (strstr(type, "opendocument"))
        return refuse_format("an OpenDocument presentation or drawing", "save it as PDF", err);
    else if (strstr(type, "epub"))
        return refuse_format("an EPUB book", "save it as DOCX or PDF", err);
    return HLD_OK;
}

hld_status recognise_package(package_kind *out, archive *a, hld_error *err)
{
    *out = PACKAGE_ZIP;
    if (archive_find(a, "mimetype") != NO_MEMBER)
        return recognise_by_media_type(out, a, err);
    if (archive_find(a, "Index/Document.iwa") != NO_MEMBER)
        return refuse_format("an Apple Pages, Numbers or Keynote file",
                             "save it as DOCX, XLSX or PDF", err);
    bool is_package = archive_find(a, "_rels/.rels") != NO_MEMBER;
    if (archive_find(a, "xl/workbook.bin") != NO_MEMBER)
        return refuse_format("a binary Excel workbook", "save it as XLSX or CSV", err);
    if (is_package && has_member_in(a, "ppt/"))
        return refuse_format("a PowerPoint presentation", "save it as PDF", err);
    if (is_package && has_member_in(a, "xl/"))
        *out = PACKAGE_XLSX;
    else if (is_package || archive_find(a, "word/document.xml") != NO_MEMBER)
        *out = PACKAGE_DOCX;
    else if (archive_find(a, "content.xml") != NO_MEMBER && has_member_in(a, "META-INF/"))
        *out = PACKAGE_ODT;
    return HLD_OK;
}
