/* Scores what Python hands over: any iterable of objects, or an Arrow column. */
#include "arrow.h"

static bool add_bytes(text_block *block, PyObject *owned)
{
    const hld_text text = {.bytes = PyBytes_AsString(owned), .len = (size_t)PyBytes_Size(owned)};
    return block_add(block, text, owned);
}

/* Encodes a copy: PyUnicode_AsUTF8AndSize would leave one in the caller's string for good. */
static bool add_string(text_block *block, PyObject *string)
{
    PyObject *utf8 = PyUnicode_AsUTF8String(string);
    if (utf8)
        return add_bytes(block, utf8);
    if (!PyErr_ExceptionMatches(PyExc_UnicodeEncodeError))
        return false;
    PyErr_Clear();
    const hld_text text = {.fault = "not valid Unicode: the text holds a lone surrogate"};
    return block_add(block, text, nullptr);
}

static bool is_missing(PyObject *object, PyObject *type_name)
{
    return object == Py_None || (PyFloat_Check(object) && isnan(PyFloat_AsDouble(object))) ||
           PyUnicode_CompareWithASCIIString(type_name, "NAType") == 0; /* pandas.NA */
}

static bool add_other(text_block *block, PyObject *object)
{
    PyObject *type = PyType_GetName(Py_TYPE(object));
    if (type && is_missing(object, type)) {
        Py_DECREF(type);
        return block_add(block, (hld_text){.fault = MISSING_TEXT}, nullptr);
    }
    PyObject *reason =
        type ? PyUnicode_FromFormat("the text is not a string but %U", type) : nullptr;
    const char *fault = reason ? PyUnicode_AsUTF8AndSize(reason, nullptr) : nullptr;
    Py_XDECREF(type);
    if (fault)
        return block_add(block, (hld_text){.fault = fault}, reason);
    Py_XDECREF(reason);
    return false;
}

static bool add_objects(text_block *block, PyObject *iterator)
{
    bool added = true;
    for (PyObject *object; added && (object = PyIter_Next(iterator)) != nullptr;) {
        added = PyUnicode_Check(object) ? add_string(block, object)
                : PyBytes_Check(object) ? add_bytes(block, Py_NewRef(object))
                                        : add_other(block, object);
        Py_DECREF(object);
    }
    return added && !PyErr_Occurred() && block_flush(block);
}

PyObject *score_texts(PyObject *, PyObject *args)
{
    PyObject *capsule, *source, *output;
    if (!PyArg_ParseTuple(args, "OOO", &capsule, &source, &output))
        return nullptr;
    if (!PyList_Check(output) && !PyByteArray_Check(output))
        return PyErr_Format(PyExc_TypeError, "the output must be a list or a bytearray");
    hld_batch *batch = batch_of(capsule);
    text_block *block = batch ? block_new(batch, output) : nullptr;
    if (!block)
        return nullptr;
    bool scored = PyIter_Check(source)           ? add_objects(block, source)
                  : PyCapsule_CheckExact(source) ? add_arrow_stream(block, source)
                                                 : add_arrow_array(block, source);
    block_free(block);
    return scored ? Py_NewRef(Py_None) : nullptr;
}

const hld_result *score_one(PyObject *capsule, const char *text, size_t len)
{
    hld_scorer *scorer = scorer_of(capsule);
    if (!scorer)
        return nullptr;
    const hld_result *result;
    hld_error err;
    PyThreadState *thread = PyEval_SaveThread();
    hld_status status = hld_score(scorer, text, len, &result, &err);
    PyEval_RestoreThread(thread);
    if (status == HLD_OK)
        return result;
    raise_error(&err);
    return nullptr;
}

PyObject *explain_text(PyObject *, PyObject *args)
{
    PyObject *capsule;
    const char *text;
    Py_ssize_t len;
    if (!PyArg_ParseTuple(args, "Os#", &capsule, &text, &len))
        return nullptr;
    const hld_result *result = score_one(capsule, text, (size_t)len);
    return result ? explanation_object(result, text) : nullptr;
}
