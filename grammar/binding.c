/* Hands the generated parsers to py-tree-sitter. */
#include <Python.h>

typedef struct TSLanguage TSLanguage;

const TSLanguage *tree_sitter_ptx(void);
const TSLanguage *tree_sitter_ptx_outline(void);

static PyObject *capsule(const TSLanguage *language) {
    return PyCapsule_New((void *)language, "tree_sitter.Language", NULL);
}

static PyObject *ptx(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(args)) {
    return capsule(tree_sitter_ptx());
}

static PyObject *outline(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(args)) {
    return capsule(tree_sitter_ptx_outline());
}

static PyMethodDef methods[] = {
    {"ptx", ptx, METH_NOARGS, "The grammar with a node for each operand."},
    {"outline", outline, METH_NOARGS, "The grammar that cuts a file into pieces."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "_grammars",
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__grammars(void) { return PyModuleDef_Init(&module); }
