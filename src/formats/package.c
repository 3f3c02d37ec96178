#include "formats/package.h"

#include <stdio.h>

#include "base/error.h"
#include "formats/xml.h"

typedef struct {
    const char *wanted;
    slice folder;
    char *found;
} relationship_search;

static bool on_relationship(void *context, const char *name, const char **attributes)
{
    const relationship_search *s = context;
    const char *type = strrchr(xml_attribute(attributes, "Type"), '/');
    const char *target = xml_attribute(attributes, "Target");
    if (xml_is(name, "Relationship") && !*s->found &&
        (xml_is(xml_attribute(attributes, "Id"), s->wanted) ||
         (type && xml_is(type + 1, s->wanted))))
        snprintf(s->found, MAX_PART_NAME, "%.*s%s", *target == '/' ? 0 : (int)s->folder.n,
                 s->folder.at, target + (*target == '/'));
    return true;
}

hld_status related_part(char out[MAX_PART_NAME], archive *package, const char *source,
                        const char *id_or_type, hld_error *err)
{
    const char *slash = strrchr(source, '/'), *file = slash ? slash + 1 : source;
    relationship_search search = {id_or_type, {source, (size_t)(file - source)}, out};
    char list[2 * MAX_PART_NAME];
    snprintf(list, sizeof list, "%.*s_rels/%s.rels", (int)search.folder.n, source, file);
    *out = '\0';
    if (archive_find(package, list) != NO_MEMBER)
        TRY(xml_read_part(package, list, &(xml_handler){on_relationship, nullptr, nullptr, &search},
                          err));
    if (archive_find(package, out) == NO_MEMBER)
        *out = '\0';
    return HLD_OK;
}

static bool has_member_in(const archive *a, const char *folder)
{
    for (size_t i = 0; i < archive_count(a); i++)
        if (strncmp(archive_name(a, i), folder, strlen(folder)) == 0)
            return true;
    return false;
}

static hld_status refuse(const char *what, const char *remedy, hld_error *err)
{
    return fail(err, HLD_ERR_INPUT, "%s, which hld does not read; save it as %s", what, remedy);
}

static hld_status recognise_by_media_type(package_kind *out, archive *a, hld_error *err)
{
    buffer type = {};
    hld_status status = archive_load(&type, a, "mimetype", err);
    if (status == HLD_OK && strstr(buffer_string(&type), "opendocument.text"))
        *out = PACKAGE_ODT;
    else if (status == HLD_OK && strstr(buffer_string(&type), "opendocument.spreadsheet"))
        status = refuse("an OpenDocument spreadsheet", "XLSX or CSV", err);
    else if (status == HLD_OK && strstr(buffer_string(&type), "opendocument"))
        status = refuse("an OpenDocument presentation or drawing", "PDF", err);
    else if (status == HLD_OK && strstr(buffer_string(&type), "epub"))
        status = refuse("an EPUB book", "DOCX or PDF", err);
    buffer_free(&type);
    return status;
}

hld_status recognise_package(package_kind *out, archive *a, hld_error *err)
{
    *out = PACKAGE_ZIP;
    if (archive_find(a, "mimetype") != NO_MEMBER)
        return recognise_by_media_type(out, a, err);
    if (archive_find(a, "Index/Document.iwa") != NO_MEMBER)
        return refuse("an Apple Pages, Numbers or Keynote file", "DOCX, XLSX or PDF", err);
    bool is_package = archive_find(a, "_rels/.rels") != NO_MEMBER;
    if (archive_find(a, "xl/workbook.bin") != NO_MEMBER)
        return refuse("a binary Excel workbook", "XLSX or CSV", err);
    if (is_package && has_member_in(a, "ppt/"))
        return refuse("a PowerPoint presentation", "PDF", err);
    if (is_package && has_member_in(a, "xl/"))
        *out = PACKAGE_XLSX;
    else if (is_package || archive_find(a, "word/document.xml") != NO_MEMBER)
        *out = PACKAGE_DOCX;
    else if (archive_find(a, "content.xml") != NO_MEMBER && has_member_in(a, "META-INF/"))
        *out = PACKAGE_ODT;
    return HLD_OK;
}
