#include "formats/html_tree.h"

#include <setjmp.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/error.h"
#include "text/normalise.h"
#include "text/words.h"

#define CHUNK_BYTES ((size_t)64 << 10)
#define MAX_TREE_BYTES ((size_t)1 << 30)
#define MOST_PARSING_SECONDS 5.0
#define SLOWEST_BYTES_A_SECOND 1e6 /* After the first second. */
#define ALLOCATIONS_BETWEEN_CHECKS 1024
#define DECLARATION_REACH 4096

/* Gumbo cannot fail to allocate, takes quadratic time on some pages, and frees by recursion. An
 * arena lets the parse be abandoned at any allocation. */
typedef struct {
    ARRAY(void *) chunks;
    char *spare;
    size_t n_spare, n_bytes, n_calls;
    double deadline;
    jmp_buf give_up;
} html_arena;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *allocate(void *context, size_t size)
{
    html_arena *a = context;
    size = (size + 15) / 16 * 16;
    if (++a->n_calls % ALLOCATIONS_BETWEEN_CHECKS == 0 && thread_seconds() > a->deadline)
        longjmp(a->give_up, 1);
    if (size > a->n_spare) {
        a->n_spare = MAX(size, CHUNK_BYTES);
        a->n_bytes += a->n_spare;
        if (a->n_bytes > MAX_TREE_BYTES || !array_reserve(&a->chunks, a->chunks.n + 1) ||
            !(a->spare = malloc(a->n_spare)))
            longjmp(a->give_up, 1);
        a->chunks.at[a->chunks.n++] = a->spare;
    }
    a->spare += size;
    a->n_spare -= size;
    return a->spare - size;
}

static void keep(void *, void *)
{
}

static hld_status decode(buffer *out, slice bytes, hld_error *err)
{
    static const char key[] = "charset=";
    if (check_utf8(bytes, err) == HLD_OK) {
        buffer_add(out, bytes.at, bytes.n);
        return HLD_OK;
    }
    for (size_t i = 0; i + sizeof key < MIN(bytes.n, DECLARATION_REACH); i++) {
        if (strncasecmp(bytes.at + i, key, strlen(key)) != 0)
            continue;
        char name[40] = {};
        i += strlen(key) + (bytes.at[i + strlen(key)] == '"' || bytes.at[i + strlen(key)] == '\'');
        for (size_t n = 0; n + 1 < sizeof name && i < bytes.n && !strchr("\"';/> ", bytes.at[i]);)
            name[n++] = bytes.at[i++];
        /* Browsers read these two as Windows does. */
        bool is_western = is_listed(slice_of(name), "iso-8859-1|latin1|us-ascii");
        if (transcode_all(out, bytes, is_western ? "windows-1252" : name, nullptr) == HLD_OK)
            return check_utf8(buffer_slice(out), err);
        break;
    }
    return HLD_ERR_INPUT;
}

static void end_lines_in_feeds(buffer *page)
{
    char *kept = memchr(page->at, '\r', page->n);
    if (!kept)
        return;
    for (const char *at = kept; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *kept++ = (char)(*at == '\r' ? '\n' : *at);
    *kept = '\0';
    page->n = (size_t)(kept - page->at);
}

static const GumboNode *parse(html_arena *arena, slice page)
{
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep;
    options.userdata = arena;
    options.max_errors = 0;
    arena->deadline =
        thread_seconds() + MIN(1 + (double)page.n / SLOWEST_BYTES_A_SECOND, MOST_PARSING_SECONDS);
    if (setjmp(arena->give_up) != 0)
        return nullptr;
    return gumbo_parse_with_options(&options, page.at, page.n)->root;
}

static void add_node(html_tree *tree, const GumboNode *node)
{
    html_node added = {.tag = GUMBO_TAG_UNKNOWN,
                       .end = (uint32_t)tree->nodes.n + 1,
                       .start = (uint32_t)tree->text.n};
    if (node->type == GUMBO_NODE_ELEMENT) {
        added.tag = node->v.element.tag;
        added.marks = html_outline_marks(&tree->outline, node->v.element.original_tag.data);
    } else if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
        html_outline_restore(&tree->text, &tree->outline, node->v.text.text);
        added.n = (uint32_t)tree->text.n - added.start;
    }
    tree->text.failed |= !array_push(&tree->nodes, added);
}

/* False where it is too deep. */
static bool copy_nodes(html_tree *tree, const GumboNode *root)
{
    struct {
        const GumboVector *children;
        size_t next, number;
    } open[MAX_HTML_DEPTH] = {{.children = &root->v.element.children}};
    add_node(tree, root);
    for (size_t depth = 1; depth > 0 && !tree->text.failed;) {
        auto parent = &open[depth - 1];
        if (parent->next == parent->children->length) {
            tree->nodes.at[parent->number].end = (uint32_t)tree->nodes.n;
            depth--;
            continue;
        }
        const GumboNode *node = parent->children->data[parent->next++];
        if (depth == MAX_HTML_DEPTH)
            return false;
        if (node->type == GUMBO_NODE_ELEMENT)
            open[depth++] = (typeof(*parent)){&node->v.element.children, 0, tree->nodes.n};
        add_node(tree, node);
    }
    return true;
}

static hld_status build(html_tree *tree, buffer *page, html_arena *arena, hld_error *err)
{
    buffer_string(page);
    if (page->failed)
        return fail_memory(err);
    end_lines_in_feeds(page);
    html_outline_make(&tree->outline, buffer_slice(page));
    if (tree->outline.markup.failed || !buffer_room(&tree->text, page->n))
        return fail_memory(err);
    const GumboNode *root = parse(arena, buffer_slice(&tree->outline.markup));
    if (!root || !copy_nodes(tree, root))
        return fail(err, HLD_ERR_INPUT,
                    "the page's markup is too tangled to read, or nested past the limit of %d "
                    "levels; save it as text",
                    MAX_HTML_DEPTH);
    return tree->text.failed ? fail_memory(err) : HLD_OK;
}

hld_status html_tree_parse(html_tree *tree, slice bytes, hld_error *err)
{
    *tree = (html_tree){};
    if (bytes.n > MAX_HTML_BYTES)
        return fail(err, HLD_ERR_INPUT, "a web page over the limit of %zu MiB; save it as text",
                    MAX_HTML_BYTES >> 20);
    buffer page = {};
    html_arena arena = {};
    hld_status status = decode(&page, bytes, err);
    if (status == HLD_OK)
        status = build(tree, &page, &arena, err);
    for (size_t i = 0; i < arena.chunks.n; i++)
        free(arena.chunks.at[i]);
    free(arena.chunks.at);
    buffer_free(&page);
    return status;
}

void html_tree_free(html_tree *tree)
{
    free(tree->nodes.at);
    buffer_free(&tree->text);
    html_outline_free(&tree->outline);
}
