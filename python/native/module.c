#include "native.h"

static PyObject *version(PyObject *, PyObject *)
{
    return PyUnicode_FromString(hld_version());
}

static PyMethodDef functions[] = {
    {"version", version, METH_NOARGS, nullptr},
    {"open_model", open_model, METH_VARARGS, nullptr},
    {"new_batch", new_batch, METH_VARARGS, nullptr},
    {"new_scorer", new_scorer, METH_VARARGS, nullptr},
    {"explain_text", explain_text, METH_VARARGS, nullptr},
    {"score_texts", score_texts, METH_VARARGS, nullptr},
    {"render_text", render_text, METH_VARARGS, nullptr},
    {"run_job", run_job, METH_VARARGS, nullptr},
    {},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hld._native",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
