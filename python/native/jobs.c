/* The calls that write to a sink. Each runs without the GIL, and reports to a `Listener` of
 * _native.pyi from whichever thread the library uses. */
#include "native.h"

/* Nonzero, which stops the job, if the method returns a true value or raises. */
static int tell(PyObject *listener, const char *method, const char *format, ...)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *answer = args ? PyObject_CallMethod(listener, method, "N", args) : nullptr;
    int stop = !answer || answer == Py_True;
    if (!answer)
        PyErr_WriteUnraisable(listener);
    Py_XDECREF(answer);
    PyGILState_Release(gil);
    return stop;
}

static int on_write(void *listener, const char *bytes, size_t len)
{
    return tell(listener, "write", "(y#)", bytes, (Py_ssize_t)len);
}

static int on_progress(void *listener, const hld_progress *p)
{
    return tell(listener, "progress", "(sKK)", p->stage, (unsigned long long)p->done,
                (unsigned long long)p->total);
}

static void on_note(void *listener, const char *message)
{
    tell(listener, "note", "(y)", message);
}

static void on_fault(void *listener, const char *message)
{
    tell(listener, "fault", "(y)", message);
}

static hld_status call_job(const char *name, const hld_model *model, hld_job *job, hld_error *err)
{
    if (!model)
        return (strcmp(name, "pull") == 0 ? hld_pull : hld_train)(job, err);
    if (strcmp(name, "evaluate") == 0)
        return hld_evaluate(model, job, err);
    return (strcmp(name, "calibrate") == 0 ? hld_calibrate : hld_describe)(model, job, err);
}

/* The strings belong to `paths`, a tuple of bytes. */
static const char **path_array(PyObject *paths)
{
    Py_ssize_t n = PyTuple_Size(paths);
    const char **array = PyMem_Calloc((size_t)n + 1, sizeof *array);
    if (!array)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; array && i < n; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(paths, i), "y", &array[i])) {
            PyMem_Free(array);
            return nullptr;
        }
    }
    return array;
}

PyObject *run_job(PyObject *, PyObject *args)
{
    const char *name;
    PyObject *owner, *paths, *dict, *listener;
    hld_file rows = {.name = "data.jsonl"};
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "sOO!y#O!O", &name, &owner, &PyTuple_Type, &paths, &rows.bytes,
                          &len, &PyDict_Type, &dict, &listener))
        return nullptr;
    rows.len = (size_t)len;
    const hld_model *model = owner == Py_None ? nullptr : model_of(owner);
    hld_options *options = PyErr_Occurred() ? nullptr : options_from(dict);
    const char **inputs = options ? path_array(paths) : nullptr;
    if (inputs) {
        hld_job job = {.inputs = inputs,
                       .n_inputs = (size_t)PyTuple_Size(paths),
                       .files = &rows,
                       .n_files = len > 0,
                       .options = options,
                       .sink = {on_write, on_progress, on_note, on_fault, listener}};
        hld_error err;
        PyThreadState *thread = PyEval_SaveThread();
        hld_status status = call_job(name, model, &job, &err);
        PyEval_RestoreThread(thread);
        if (status != HLD_OK)
            raise_error(&err);
    }
    PyMem_Free(inputs);
    hld_options_free(options);
    return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
}

PyObject *render_text(PyObject *, PyObject *args)
{
    PyObject *capsule, *dict, *listener;
    const char *text;
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "Os#O!O", &capsule, &text, &len, &PyDict_Type, &dict, &listener))
        return nullptr;
    const hld_result *result = score_one(capsule, text, (size_t)len);
    hld_options *options = result ? options_from(dict) : nullptr;
    if (!options)
        return nullptr;
    const hld_sink sink = {.write = on_write, .context = listener};
    hld_error err;
    PyThreadState *thread = PyEval_SaveThread();
    hld_status status = hld_render(result->model, result, text, (size_t)len, options, sink, &err);
    PyEval_RestoreThread(thread);
    hld_options_free(options);
    return status == HLD_OK ? Py_NewRef(Py_None) : raise_error(&err);
}
