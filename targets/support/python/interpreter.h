/* Finds a Python installation and loads its shared library. */
#ifndef KERF_TARGETS_PY_INTERPRETER_H
#define KERF_TARGETS_PY_INTERPRETER_H

/* Starts the interpreter, runs `code` in it, and leaves it free for any thread. Returns NULL, or a
 * static message on why that failed. `python` and `package` are as for python_open. */
const char *python_start(const char *python, const char *package, const char *code);

/* The folder that holds kerf's Python package. */
const char *python_home(void);

#endif
