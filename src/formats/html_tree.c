#include "formats/html_tree.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/error.h"
#include "text/ascii.h"
#include "text/normalise.h"
#include "text/words.h"

#define CHUNK_BYTES ((size_t)1 << 20)
#define MAX_TREE_BYTES ((size_t)1 << 30)
#define MAX_PARSING_SECONDS 5
#define ALLOCATIONS_BETWEEN_CHECKS 1024
#define DECLARATION_REACH 4096

/* Gumbo cannot fail to allocate, takes quadratic time on some pages, and frees by recursion. An
 * arena lets the parse be abandoned at any allocation. */
typedef struct html_arena {
    ARRAY(void *) chunks;
    char *spare;
    size_t n_spare, n_bytes, n_calls;
    time_t deadline;
    jmp_buf give_up;
} html_arena;

static time_t thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec;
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
    if (check_utf8(bytes, err) == HLD_OK)
        return transcode_all(out, bytes, "UTF-8", err);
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

/* Gumbo aborts the process on some misnestings of these elements. None of them holds prose, so
 * each is renamed to one that has no rules of its own. */
static void disarm(buffer *page)
{
    char *end = page->at + page->n;
    for (char *at = page->at; at < end && (at = memchr(at, '<', (size_t)(end - at))) != nullptr;) {
        at += 1 + (at + 1 < end && at[1] == '/');
        size_t n = 0;
        while (at + n < end && is_letter(at[n]))
            n++;
        if (at + n < end && (is_blank(at[n]) || at[n] == '>' || at[n] == '/') &&
            is_listed((slice){at, n}, "svg|math|template|select|frameset|isindex")) {
            memset(at, ' ', n);
            memcpy(at, HTML_NOT_PROSE, sizeof HTML_NOT_PROSE - 1);
        }
    }
}

static const GumboNode *parse(html_arena *arena, slice page)
{
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep;
    options.userdata = arena;
    options.max_errors = 0;
    arena->deadline = thread_seconds() + MAX_PARSING_SECONDS;
    if (setjmp(arena->give_up) != 0)
        return nullptr;
    return gumbo_parse_with_options(&options, page.at, page.n)->root;
}

hld_status html_tree_parse(html_tree *tree, slice bytes, hld_error *err)
{
    *tree = (html_tree){};
    if (bytes.n > MAX_HTML_BYTES)
        return fail(err, HLD_ERR_INPUT, "a web page over the limit of %zu MiB; save it as text",
                    MAX_HTML_BYTES >> 20);
    TRY(decode(&tree->source, bytes, err));
    if (!buffer_room(&tree->source, 0) || !(tree->arena = calloc(1, sizeof *tree->arena)))
        return fail_memory(err);
    disarm(&tree->source);
    tree->root = parse(tree->arena, buffer_slice(&tree->source));
    html_walk walk = {.root = tree->root};
    while (tree->root && walk.depth < MAX_HTML_DEPTH)
        if (!html_walk_next(&walk))
            return HLD_OK;
    return fail(err, HLD_ERR_INPUT, "the page's markup is too tangled to read; save it as text");
}

void html_tree_free(html_tree *tree)
{
    for (size_t i = 0; tree->arena && i < tree->arena->chunks.n; i++)
        free(tree->arena->chunks.at[i]);
    if (tree->arena)
        free(tree->arena->chunks.at);
    free(tree->arena);
    buffer_free(&tree->source);
}

bool html_walk_next(html_walk *walk)
{
    const GumboNode *node = walk->node;
    if (!node) {
        walk->node = walk->root;
    } else if (node->type == GUMBO_NODE_ELEMENT && !walk->leaving) {
        const GumboVector *children = &node->v.element.children;
        walk->leaving = children->length == 0;
        walk->node = walk->leaving ? node : children->data[0];
        walk->depth += !walk->leaving;
    } else if (node == walk->root) {
        return false;
    } else {
        const GumboVector *siblings = &node->parent->v.element.children;
        walk->leaving = node->index_within_parent + 1 >= siblings->length;
        walk->node = walk->leaving ? node->parent : siblings->data[node->index_within_parent + 1];
        walk->depth -= walk->leaving;
    }
    return true;
}
