/* All that a kernel's author needs to know of one op. */
#ifndef KERF_CLI_OP_SHEET_H
#define KERF_CLI_OP_SHEET_H

#include "base/text.h"
#include "kerf/op.h"

/* Adds its formula and dtypes, its parameters with their ranges, and its tensors with their shapes.
 */
void kerf_op_sheet(const kerf_op *op, kerf_text *text);

#endif
