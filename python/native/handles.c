/* The library's errors as exceptions, and its handles as capsules. */
#include "native.h"

static const char model_name[] = "hld_model", batch_name[] = "hld_batch",
                  scorer_name[] = "hld_scorer";

PyObject *message_object(const char *message)
{
    if (!message)
        return Py_NewRef(Py_None);
    return PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
}

void set_item(PyObject **tuple, size_t index, PyObject *item)
{
    if (!item || PyTuple_SetItem(*tuple, (Py_ssize_t)index, item) != 0)
        Py_CLEAR(*tuple);
}

static PyObject *raise_not_pulled(const char *message)
{
    PyObject *module = PyImport_ImportModule("hld._pull");
    PyObject *type = module ? PyObject_GetAttrString(module, "NotPulledError") : nullptr;
    if (type)
        PyErr_Format(type, "%s", message);
    Py_XDECREF(type);
    Py_XDECREF(module);
    return nullptr;
}

PyObject *raise_error(const hld_error *err)
{
    if (PyErr_Occurred())
        return nullptr;
    char shown[4 * sizeof err->message];
    hld_escape(shown, sizeof shown, err->message);
    if (err->code == HLD_ERR_NOT_PULLED)
        return raise_not_pulled(shown);
    PyObject *type = err->code == HLD_ERR_MEMORY ? PyExc_MemoryError
                     : err->code == HLD_ERR_IO   ? PyExc_OSError
                                                 : PyExc_ValueError;
    return PyErr_Format(type, "%s", shown);
}

static bool set_option(hld_options *options, PyObject *key, PyObject *value)
{
    const char *name, *text;
    hld_error err;
    if (!PyArg_Parse(key, "s", &name) || !PyArg_Parse(value, "y", &text))
        return false;
    return hld_options_set(options, name, text, &err) == HLD_OK || raise_error(&err);
}

hld_options *options_from(PyObject *dict)
{
    hld_options *options;
    hld_error err;
    if (hld_options_new(&options, &err) != HLD_OK) {
        raise_error(&err);
        return nullptr;
    }
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
        if (!set_option(options, key, value)) {
            hld_options_free(options);
            return nullptr;
        }
    }
    return options;
}

const hld_model *model_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, model_name);
}

hld_batch *batch_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, batch_name);
}

hld_scorer *scorer_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, scorer_name);
}

static void close_model(PyObject *capsule)
{
    hld_model_close(PyCapsule_GetPointer(capsule, model_name));
}

static PyObject *model_ids(const hld_model *model)
{
    PyObject *ids = PyUnicode_FromString(hld_model_id(model));
    while (ids && (model = hld_model_next(model)) != nullptr) {
        PyObject *longer = PyUnicode_FromFormat("%U,%s", ids, hld_model_id(model));
        Py_DECREF(ids);
        ids = longer;
    }
    return ids;
}

static PyObject *level_names(const hld_model *model)
{
    size_t n = hld_model_level_count(model);
    PyObject *names = PyTuple_New((Py_ssize_t)n);
    for (size_t i = 0; names && i < n; i++)
        set_item(&names, i, PyUnicode_FromString(hld_model_level_name(model, i)));
    return names;
}

PyObject *open_model(PyObject *, PyObject *args)
{
    const char *name = nullptr;
    PyObject *path, *dict;
    if (!PyArg_ParseTuple(args, "OO!", &path, &PyDict_Type, &dict) ||
        (path != Py_None && !PyArg_Parse(path, "y", &name)))
        return nullptr;
    hld_options *options = options_from(dict);
    if (!options)
        return nullptr;
    hld_model *model;
    hld_error err;
    PyThreadState *thread = PyEval_SaveThread();
    hld_status status = hld_model_open(name, options, &model, &err);
    PyEval_RestoreThread(thread);
    hld_options_free(options);
    if (status != HLD_OK)
        return raise_error(&err);
    PyObject *capsule = PyCapsule_New(model, model_name, close_model);
    if (!capsule) {
        hld_model_close(model);
        return nullptr;
    }
    return Py_BuildValue("NNN", capsule, model_ids(model), level_names(model));
}

/* The capsule of a batch or a scorer holds that of its model, which must outlive it. */
static void free_scratch(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, batch_name))
        hld_batch_free(batch_of(capsule));
    else
        hld_scorer_free(scorer_of(capsule));
    Py_DecRef(PyCapsule_GetContext(capsule));
}

static PyObject *new_scratch(PyObject *args, const char *name)
{
    PyObject *owner, *dict;
    if (!PyArg_ParseTuple(args, "OO!", &owner, &PyDict_Type, &dict))
        return nullptr;
    const hld_model *model = model_of(owner);
    hld_options *options = model ? options_from(dict) : nullptr;
    if (!options)
        return nullptr;
    hld_batch *batch = nullptr;
    hld_scorer *scorer = nullptr;
    hld_error err;
    hld_status status = name == batch_name ? hld_batch_new(model, options, &batch, &err)
                                           : hld_scorer_new(model, options, &scorer, &err);
    hld_options_free(options);
    if (status != HLD_OK)
        return raise_error(&err);
    PyObject *capsule = PyCapsule_New(batch ? (void *)batch : scorer, name, free_scratch);
    if (capsule) {
        PyCapsule_SetContext(capsule, Py_NewRef(owner));
    } else {
        hld_batch_free(batch);
        hld_scorer_free(scorer);
    }
    return capsule;
}

PyObject *new_batch(PyObject *, PyObject *args)
{
    return new_scratch(args, batch_name);
}

PyObject *new_scorer(PyObject *, PyObject *args)
{
    return new_scratch(args, scorer_name);
}
