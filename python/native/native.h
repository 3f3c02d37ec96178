/* hld._native: carries values between Python and libhld. python/hld/_native.pyi has its types. */
#ifndef HLD_PYTHON_NATIVE_H
#define HLD_PYTHON_NATIVE_H

#include <Python.h>
#include <hld.h>
#include <string.h>

/* Every function here that returns null or false has set a Python exception. */

/* ---- handles.c ---- */

/* Raises the built-in exception that fits, unless a callback has raised its own. Returns null. */
PyObject *raise_error(const hld_error *err);

/* A message of the library, which may quote bytes that are not UTF-8. None for null. */
PyObject *message_object(const char *message);

/* Stores `item`, which is null if making it failed. On a failure it drops and clears `*tuple`. */
void set_item(PyObject **tuple, size_t index, PyObject *item);

/* From a dict of str to bytes. */
hld_options *options_from(PyObject *dict);

const hld_model *model_of(PyObject *capsule);
hld_batch *batch_of(PyObject *capsule);
hld_scorer *scorer_of(PyObject *capsule);

PyObject *open_model(PyObject *module, PyObject *args);
PyObject *new_batch(PyObject *module, PyObject *args);
PyObject *new_scorer(PyObject *module, PyObject *args);

/* ---- results.c ---- */

/* A `Row` of _native.pyi, for the result of scoring `text`. */
PyObject *result_object(const hld_result *result, const char *text);

/* The same for an `Explained`. */
PyObject *explanation_object(const hld_result *result, const char *text);

/* ---- scoring.c ---- */

/* With the scorer in the capsule, and without the GIL. */
const hld_result *score_one(PyObject *capsule, const char *text, size_t len);

PyObject *score_texts(PyObject *module, PyObject *args);
PyObject *explain_text(PyObject *module, PyObject *args);

/* ---- jobs.c ---- */

PyObject *run_job(PyObject *module, PyObject *args);
PyObject *render_text(PyObject *module, PyObject *args);

#endif
