/* Lets NumPy's arrays live in guarded memory. */
#ifndef KERF_TARGETS_PY_NUMPY_ALLOCATOR_H
#define KERF_TARGETS_PY_NUMPY_ALLOCATOR_H

/* A static PyDataMem_Handler, as NumPy 1.22 and later take. */
const void *python_numpy_allocator(void);

#endif
