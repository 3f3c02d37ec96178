#include "block.h"

#include <time.h>

/* Looking for a signal takes the GIL, which a busy thread may keep for 5 ms. */
#define SECONDS_BETWEEN_SIGNAL_CHECKS 0.1

text_block *block_new(hld_batch *batch, PyObject *output)
{
    /* Not zeroed: a lone text should touch one page of it. */
    text_block *block = PyMem_Malloc(sizeof *block);
    if (!block) {
        PyErr_NoMemory();
        return nullptr;
    }
    block->batch = batch;
    block->output = output;
    block->n_rows = block->n_bytes = 0;
    return block;
}

static void clear(text_block *block)
{
    for (size_t row = 0; row < block->n_rows; row++)
        Py_XDECREF(block->owners[row]);
    block->n_rows = block->n_bytes = 0;
}

void block_free(text_block *block)
{
    if (block)
        clear(block);
    PyMem_Free(block);
}

bool block_add(text_block *block, hld_text text, PyObject *owner)
{
    block->texts[block->n_rows] = text;
    block->owners[block->n_rows++] = owner;
    block->n_bytes += text.len;
    return (block->n_rows < BLOCK_ROWS && block->n_bytes < BLOCK_BYTES) || block_flush(block);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

typedef struct {
    PyThreadState *thread;
    double next_check;
} signal_watch;

/* Stops the batch once a signal's handler has raised, as Ctrl-C's does. */
static int check_signals(void *context, const hld_progress *)
{
    signal_watch *watch = context;
    if (now() < watch->next_check)
        return 0;
    PyEval_RestoreThread(watch->thread);
    int raised = PyErr_CheckSignals();
    watch->thread = PyEval_SaveThread();
    watch->next_check = now() + SECONDS_BETWEEN_SIGNAL_CHECKS;
    return raised;
}

static bool append_results(const text_block *block, const hld_result *results)
{
    for (size_t row = 0; row < block->n_rows; row++) {
        PyObject *result = result_object(&results[row], block->texts[row].bytes);
        bool appended = result && PyList_Append(block->output, result) == 0;
        Py_XDECREF(result);
        if (!appended)
            return false;
    }
    return true;
}

static bool append_scores(const text_block *block, const hld_result *results)
{
    size_t size = (size_t)PyByteArray_Size(block->output);
    if (PyByteArray_Resize(block->output, (Py_ssize_t)(size + block->n_rows * sizeof(double))) != 0)
        return false;
    char *scores = PyByteArray_AsString(block->output) + size;
    for (size_t row = 0; row < block->n_rows; row++)
        memcpy(scores + row * sizeof(double), &results[row].score, sizeof(double));
    return true;
}

bool block_flush(text_block *block)
{
    if (block->n_rows == 0)
        return true;
    const hld_result *results;
    hld_error err;
    signal_watch watch = {PyEval_SaveThread(), now() + SECONDS_BETWEEN_SIGNAL_CHECKS};
    const hld_sink sink = {.progress = check_signals, .context = &watch};
    hld_status status =
        hld_batch_score(block->batch, block->texts, block->n_rows, &sink, &results, &err);
    PyEval_RestoreThread(watch.thread);
    if (status != HLD_OK)
        return raise_error(&err);
    bool appended = (PyList_Check(block->output) ? append_results : append_scores)(block, results);
    clear(block);
    return appended && PyErr_CheckSignals() == 0;
}
