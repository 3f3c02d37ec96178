#include "pretrained/hub/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text/ascii.h"

#define MODEL_PREFIX "models--"
#define DEFAULT_REVISION "main"
#define SNAPSHOTS "/snapshots/"

static bool is_hub_word(slice word)
{
    for (size_t i = 0; i < word.n; i++) {
        char c = word.at[i];
        bool joins = (c == '-' || c == '.') && i > 0 && i + 1 < word.n && word.at[i - 1] != c;
        if (!is_alphanumeric(c) && c != '_' && !joins)
            return false;
    }
    return word.n > 0 && word.n <= MAX_HUB_WORD;
}

/* Such as "main", or "refs/pr/1" for a pull request. */
static bool is_revision(slice text)
{
    bool sound = text.n > 0 && text.n <= MAX_HUB_WORD && text.at[text.n - 1] != '/';
    while (sound && text.n > 0)
        sound = is_hub_word(slice_take(&text, '/'));
    return sound;
}

bool hub_name_parse(hub_name *out, const char *text)
{
    slice revision = slice_of(text), id = slice_take(&revision, '@');
    slice second = id, first = slice_take(&second, '/');
    bool has_owner = first.n < id.n;
    if (!strchr(text, '@'))
        revision = slice_of(DEFAULT_REVISION);
    if (!is_hub_word(first) || (has_owner && !is_hub_word(second)) || !is_revision(revision))
        return false;
    snprintf(out->id, sizeof out->id, "%.*s", (int)id.n, id.at);
    snprintf(out->revision, sizeof out->revision, "%.*s", (int)revision.n, revision.at);
    snprintf(out->folder, sizeof out->folder, MODEL_PREFIX "%.*s%s%.*s", (int)first.n, first.at,
             has_owner ? "--" : "", (int)second.n, second.at);
    return true;
}

bool read_ref(char *commit, slice model_folder, const char *revision)
{
    char path[PATH_MAX], text[2 * COMMIT_DIGITS];
    snprintf(path, sizeof path, "%.*s/refs/%s", (int)model_folder.n, model_folder.at, revision);
    int ref = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (ref < 0)
        return false;
    ssize_t length = read(ref, text, sizeof text);
    close(ref);
    slice digits = slice_trim((slice){text, (size_t)MAX(length, 0)});
    snprintf(commit, COMMIT_DIGITS + 1, "%.*s", (int)digits.n, digits.at);
    return is_digest(digits, COMMIT_DIGITS);
}

bool hub_name_of_path(buffer *out, const char *path)
{
    const char *start = strstr(path, "/" MODEL_PREFIX);
    const char *end = start ? strchr(start + 1, '/') : nullptr;
    if (!end || strncmp(end, SNAPSHOTS, strlen(SNAPSHOTS)) != 0)
        return false;
    for (const char *c = start + strlen("/" MODEL_PREFIX); c < end; c++) {
        bool separates = c[0] == '-' && c[1] == '-';
        buffer_add(out, separates ? "/" : c, 1);
        c += separates;
    }
    char latest[COMMIT_DIGITS + 1];
    slice rest = slice_of(end + strlen(SNAPSHOTS)), commit = slice_take(&rest, '/');
    if (!read_ref(latest, (slice){path, (size_t)(end - path)}, DEFAULT_REVISION) ||
        !slice_is(commit, latest))
        buffer_printf(out, "@%.*s", (int)commit.n, commit.at);
    return true;
}

bool is_digest(slice text, size_t n_digits)
{
    for (size_t i = 0; i < text.n; i++)
        if (!is_digit(text.at[i]) && (text.at[i] < 'a' || text.at[i] > 'f'))
            return false;
    return text.n == n_digits;
}

const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static bool add_home(buffer *out, const char *rest)
{
    char strings[4096];
    struct passwd entry, *user = nullptr;
    const char *home = environment("HOME");
    if (!home && getpwuid_r(getuid(), &entry, strings, sizeof strings, &user) == 0 && user)
        home = user->pw_dir;
    if (home)
        buffer_printf(out, "%s%s", home, rest);
    return home != nullptr;
}

/* The hub's clients expand a tilde, which a Dockerfile or an .env file leaves as it is. */
static bool add_variable(buffer *out, const char *name)
{
    const char *path = environment(name);
    if (path && path[0] == '~' && (path[1] == '/' || !path[1]))
        return add_home(out, path + 1);
    if (path)
        buffer_puts(out, path);
    return path != nullptr;
}

bool add_user_cache(buffer *out)
{
    return add_variable(out, "XDG_CACHE_HOME") || add_home(out, "/.cache");
}

static bool add_in_hub_home(buffer *out, const char *name)
{
    bool named = add_variable(out, "HF_HOME");
    if (!named && !add_user_cache(out))
        return false;
    buffer_printf(out, "%s/%s", named ? "" : "/huggingface", name);
    return true;
}

bool add_hub_cache(buffer *out)
{
    return add_variable(out, "HF_HUB_CACHE") || add_variable(out, "HUGGINGFACE_HUB_CACHE") ||
           add_in_hub_home(out, "hub");
}

bool add_token_path(buffer *out)
{
    return add_variable(out, "HF_TOKEN_PATH") || add_in_hub_home(out, "token");
}

bool make_parents(const char *path, unsigned mode)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= (int)sizeof folder) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (size_t i = 0; path[i]; i++) {
        if (i == 0 || path[i] != '/')
            continue;
        folder[i] = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, mode) != 0 && errno != EEXIST)
            return false;
        folder[i] = '/';
    }
    return true;
}
