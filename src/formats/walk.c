#include "formats/walk.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "text/words.h"

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool is_litter(slice name)
{
    return (name.n > 0 && name.at[0] == '.') || (name.n > 1 && memcmp(name.at, "~$", 2) == 0) ||
           is_listed(name, "__macosx|thumbs.db|desktop.ini|icon\r");
}

/* As after `hld detect d > d/scores.jsonl`. Reading it would feed the results back in. */
static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return S_ISREG(file->st_mode) && fstat(STDOUT_FILENO, &output) == 0 &&
           output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

static const char *next_in_folder(FTS *folder, hld_error *fault)
{
    for (FTSENT *entry; (entry = fts_read(folder)) != nullptr;) {
        if (entry->fts_level > FTS_ROOTLEVEL && is_litter(slice_of(entry->fts_name))) {
            fts_set(folder, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F && is_standard_output(entry->fts_statp)) {
            continue;
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            set_system_error(fault, "cannot list the folder", entry->fts_errno);
            return entry->fts_path;
        } else if (entry->fts_info == FTS_F || entry->fts_info == FTS_NS ||
                   entry->fts_info == FTS_SLNONE) {
            return entry->fts_path; /* Opening the last two will say what is wrong. */
        }
    }
    return nullptr;
}

static const char *take_input(input_walk *walk)
{
    walk_close(walk);
    walk->n_inputs--;
    return *walk->inputs++;
}

const char *walk_next(input_walk *walk, hld_error *fault)
{
    fault->code = HLD_OK;
    while (walk->n_inputs > 0) {
        if (!walk->folder) {
            char *roots[] = {(char *)walk->inputs[0], nullptr};
            struct stat info;
            bool exists = strcmp(roots[0], "-") != 0 && stat(roots[0], &info) == 0;
            if (exists && is_standard_output(&info))
                set_error(fault, HLD_ERR_INPUT, "the results are being written to this file");
            if (!exists || !S_ISDIR(info.st_mode))
                return take_input(walk);
            walk->found_in_folder = false;
            walk->folder = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
            if (!walk->folder) {
                set_system_error(fault, "cannot list the folder", errno);
                return take_input(walk);
            }
        }
        const char *path = next_in_folder(walk->folder, fault);
        if (path) {
            walk->found_in_folder = true;
            return path;
        }
        path = take_input(walk);
        if (!walk->found_in_folder) {
            set_error(fault, HLD_ERR_INPUT, "the folder holds no files");
            return path;
        }
    }
    return nullptr;
}

void walk_close(input_walk *walk)
{
    if (walk->folder)
        fts_close(walk->folder);
    walk->folder = nullptr;
}

/* Moves to the next file that can be examined; false after the last. */
static bool examine_next(struct stat *info, input_walk *walk)
{
    hld_error fault;
    for (const char *path; (path = walk_next(walk, &fault)) != nullptr;)
        if (!fault.code && (strcmp(path, "-") ? stat(path, info) : fstat(STDIN_FILENO, info)) == 0)
            return true;
    return false;
}

uint64_t total_input_size(const char *const *inputs, size_t n_inputs)
{
    input_walk walk = {.inputs = inputs, .n_inputs = n_inputs};
    uint64_t total = 0;
    bool known = true;
    for (struct stat info; known && examine_next(&info, &walk); total += (uint64_t)info.st_size)
        known = S_ISREG(info.st_mode);
    walk_close(&walk);
    return known ? total : 0;
}

bool is_among_inputs(const struct stat *file, const char *const *inputs, size_t n_inputs)
{
    input_walk walk = {.inputs = inputs, .n_inputs = n_inputs};
    bool found = false;
    for (struct stat info; !found && examine_next(&info, &walk);)
        found = info.st_dev == file->st_dev && info.st_ino == file->st_ino;
    walk_close(&walk);
    return found;
}
