#include "native.h"

static PyObject *version(PyObject *module, PyObject *args)
{
    (void)module, (void)args;
    return PyUnicode_FromString(hld_version());
}

static PyMethodDef functions[] = {
    {"version", version, METH_NOARGS, NULL},
    {"open_model", open_model, METH_VARARGS, NULL},
    {"new_batch", new_batch, METH_VARARGS, NULL},
    {"score_texts", score_texts, METH_VARARGS, NULL},
    {"render_text", render_text, METH_VARARGS, NULL},
    {"run_job", run_job, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hld._native",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
