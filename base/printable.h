/* Text from a kernel may hold any bytes. */
#ifndef KERF_BASE_PRINTABLE_H
#define KERF_BASE_PRINTABLE_H

#include "base/text.h"

/* Turns bytes that are no UTF-8, and control characters but tabs and line ends, into '?'. */
void kerf_make_printable(kerf_text *text);

#endif
