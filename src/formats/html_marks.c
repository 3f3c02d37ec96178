#include "formats/html_marks.h"

#include <string.h>

#include "text/ascii.h"
#include "text/words.h"

static const char surrounding_roles[] = "navigation|banner|contentinfo|complementary|search|dialog";

typedef struct {
    char word[16];
    unsigned as_class, as_id;
} telling_word;

#define SURROUNDING(word) {word, MARK_SURROUNDING_CLASS, MARK_SURROUNDING_ID}
#define CALL(word) {word, MARK_SURROUNDS, 0}
#define NOTE(word) {word, 0, MARK_NOTE}

/* Any part of a class or an id, as "site-footer" has two. In order, to be searched. */
static const telling_word telling_words[] = {SURROUNDING("ad"),
                                             SURROUNDING("ads"),
                                             SURROUNDING("advert"),
                                             SURROUNDING("banner"),
                                             SURROUNDING("breadcrumb"),
                                             SURROUNDING("breadcrumbs"),
                                             SURROUNDING("catlinks"),
                                             NOTE("cite"),
                                             SURROUNDING("comment"),
                                             SURROUNDING("comments"),
                                             SURROUNDING("consent"),
                                             SURROUNDING("cookie"),
                                             SURROUNDING("cookies"),
                                             SURROUNDING("cta"),
                                             SURROUNDING("editsection"),
                                             NOTE("edn"),
                                             NOTE("fn"),
                                             SURROUNDING("footer"),
                                             NOTE("footnote"),
                                             NOTE("ftn"),
                                             SURROUNDING("masthead"),
                                             SURROUNDING("menu"),
                                             SURROUNDING("modal"),
                                             CALL("msocomtxt"),
                                             SURROUNDING("nav"),
                                             SURROUNDING("navbar"),
                                             SURROUNDING("navbox"),
                                             SURROUNDING("navigation"),
                                             SURROUNDING("newsletter"),
                                             SURROUNDING("noprint"),
                                             SURROUNDING("pagination"),
                                             SURROUNDING("popup"),
                                             SURROUNDING("printfooter"),
                                             SURROUNDING("promo"),
                                             SURROUNDING("related"),
                                             NOTE("sdendnote"),
                                             CALL("sdendnoteanc"),
                                             NOTE("sdfootnote"),
                                             CALL("sdfootnoteanc"),
                                             SURROUNDING("share"),
                                             SURROUNDING("sharing"),
                                             SURROUNDING("sidebar"),
                                             SURROUNDING("skip"),
                                             SURROUNDING("social"),
                                             SURROUNDING("subscribe"),
                                             SURROUNDING("toc")};

static int by_word(const void *a, const void *b)
{
    return memcmp(a, b, sizeof telling_words->word);
}

static unsigned flags_of_words(slice names, bool is_id)
{
    unsigned flags = 0;
    for (size_t start = 0, end; start < names.n; start = end + 1) {
        char word[sizeof telling_words->word] = {};
        for (end = start; end < names.n && is_letter(names.at[end]); end++)
            word[MIN(end - start, sizeof word - 1)] = to_lower(names.at[end]);
        const telling_word *found = end - start < 2
                                        ? nullptr
                                        : bsearch(word, telling_words, COUNT_OF(telling_words),
                                                  sizeof *telling_words, by_word);
        flags |= !found ? 0 : is_id ? found->as_id : found->as_class;
    }
    return flags;
}

static bool is_numbered(slice id, const char *prefix)
{
    size_t n = strlen(prefix);
    return id.n > n && memcmp(id.at, prefix, n) == 0 && is_digit(id.at[n]);
}

static void add_id(html_marks *marks, slice id)
{
    bool ends_in_digit = id.n > 0 && is_digit(id.at[id.n - 1]);
    marks->flags |= flags_of_words(id, true) & (ends_in_digit ? ~0u : ~(unsigned)MARK_NOTE);
    marks->flags |= is_numbered(id, "cmnt") ? MARK_COMMENT_ANCHOR : 0;
    marks->flags |= is_numbered(id, "ftnt") ? MARK_NOTE_ANCHOR : 0;
}

static void add_classes(html_marks *marks, slice classes)
{
    marks->flags |= flags_of_words(classes, false);
    if (classes.n > 3 && memcmp(classes.at, "Mso", 3) == 0) /* One of Word's styles. */
        style_set_kind_by_name(&marks->style, (slice){classes.at + 3, classes.n - 3});
    marks->flags |= slice_is(take_word(&classes), "section") ? MARK_SECTION : 0;
}

static void add_style(html_marks *marks, slice declarations)
{
    while (declarations.n > 0) {
        slice value = slice_take(&declarations, ';'), name = slice_trim(slice_take(&value, ':'));
        if (slice_is_any_case(name, "margin-left"))
            marks->style.left = parse_length(value);
        else if (slice_is_any_case(name, "text-indent"))
            marks->style.first_line = parse_length(value);
        else if (slice_is_any_case(name, "display") && slice_is_any_case(slice_trim(value), "none"))
            marks->flags |= MARK_SURROUNDS;
    }
}

void add_attribute_marks(html_marks *marks, slice name, slice value)
{
    if (slice_is_any_case(name, "class"))
        add_classes(marks, value);
    else if (slice_is_any_case(name, "href"))
        marks->flags |= value.n > 0 ? MARK_LINK : 0;
    else if (slice_is_any_case(name, "id"))
        add_id(marks, value);
    else if (slice_is_any_case(name, "style"))
        add_style(marks, value);
    else if (slice_is_any_case(name, "role") && slice_is(value, "main"))
        marks->flags |= MARK_MAIN;
    else if (slice_is_any_case(name, "hidden") ||
             (slice_is_any_case(name, "role") && is_listed(value, surrounding_roles)) ||
             (slice_is_any_case(name, "title") && is_listed(value, "header|footer")) ||
             (slice_is_any_case(name, "aria-hidden") && slice_is(value, "true")))
        marks->flags |= MARK_SURROUNDS;
}
