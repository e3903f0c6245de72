/* What the BLAS ops share. Leading dimensions and increments are the tensors' strides. A formula is
 * written once, for numbers of one part or two. docs/ops/blas.md derives the bounds. */
#ifndef KERF_REFERENCE_BLAS_H
#define KERF_REFERENCE_BLAS_H

#include "reference/families/common.h"

#define KERF_BLAS_DTYPES (KERF_FLOATS | KERF_COMPLEXES)

enum { KERF_ROW_MAJOR, KERF_COLUMN_MAJOR };
enum { KERF_NO_TRANSPOSE, KERF_TRANSPOSE, KERF_CONJUGATE_TRANSPOSE };
enum { KERF_UPPER, KERF_LOWER };
enum { KERF_LEFT, KERF_RIGHT };

extern const char *const kerf_blas_layouts[];
extern const char *const kerf_blas_transposes[];
extern const char *const kerf_blas_triangles[];
extern const char *const kerf_blas_sides[];

/* clang-format off */
#define KERF_BLAS_CHOICE(label, names) \
    {.name = (label), .kind = KERF_CHOICE, .optional = true, .choices = (names)}
#define KERF_LAYOUT_PARAM KERF_BLAS_CHOICE("layout", kerf_blas_layouts)
#define KERF_TRANSPOSE_PARAM(label) KERF_BLAS_CHOICE(label, kerf_blas_transposes)
#define KERF_UPLO_PARAM KERF_BLAS_CHOICE("uplo", kerf_blas_triangles)
#define KERF_SIDE_PARAM KERF_BLAS_CHOICE("side", kerf_blas_sides)
#define KERF_IMAGINARY_PARAM(label) \
    {.name = (label), .kind = KERF_SCALAR, .optional = true, .range = kerf_imaginary_range}
/* clang-format on */

/* Only 0, unless the dtype is complex. */
kerf_range kerf_imaginary_range(const kerf_args *args, int axis);

static inline kerf_shape kerf_vector(int64_t length)
{
    return (kerf_shape){.rank = 1, .size = {length}};
}

/* The stored shape of a matrix that has `rows` and `columns` once `transpose` is applied. */
static inline kerf_shape kerf_matrix(int64_t rows, int64_t columns, int64_t transpose,
                                     int64_t layout)
{
    return (kerf_shape){.rank = 2,
                        .size = {transpose ? columns : rows, transpose ? rows : columns},
                        .column_major = layout == KERF_COLUMN_MAJOR};
}

/* An op that takes the vector `x`, of the length `n`, to one number. */
extern const kerf_param kerf_length_params[];
extern const kerf_operand kerf_vector_norm_tensors[];
int64_t kerf_vector_norm_shape(const kerf_args *args, kerf_shape *shapes);

/* The shape rule of an op that pairs the elements of two vectors of the length `n`. */
int64_t kerf_two_vectors_shape(const kerf_args *args, kerf_shape *shapes);

/* A formula is a KERF_FORMULA function of (reference, index, parts). KERF_FORMS(name) makes of it
 * the op's `name_real` and `name_complex`. As it is inlined into each, a real dtype does not pay
 * for imaginary parts. */
#define KERF_FORMULA static inline __attribute__((always_inline))
#define KERF_FORMS(name)                                                                      \
    static kerf_real name##_real(const kerf_reference *reference, const int64_t *index)       \
    {                                                                                         \
        return name(reference, index, 1).real;                                                \
    }                                                                                         \
    static kerf_complex name##_complex(const kerf_reference *reference, const int64_t *index) \
    {                                                                                         \
        return name(reference, index, 2);                                                     \
    }

typedef struct {
    double real, imaginary;
} kerf_number;

#define KERF_ZERO ((kerf_number){0, 0})
#define KERF_ONE ((kerf_number){1, 0})

static inline bool kerf_number_is(kerf_number x, double value)
{
    return x.real == value && x.imaginary == 0;
}

static inline kerf_number kerf_conjugate_if(bool conjugate, kerf_number x)
{
    return (kerf_number){x.real, conjugate ? -x.imaginary : x.imaginary};
}

static inline kerf_complex kerf_unchanged(kerf_number x)
{
    return (kerf_complex){kerf_exact(x.real), kerf_exact(x.imaginary)};
}

static inline kerf_number kerf_number_param(const kerf_reference *reference, int real,
                                            int imaginary)
{
    return (kerf_number){reference->args.params[real].real, reference->args.params[imaginary].real};
}

KERF_FORMULA kerf_number kerf_number_at(const kerf_reference *reference, int parts, int tensor,
                                        int64_t position)
{
    return (kerf_number){kerf_scalar_at(reference, tensor, parts * position),
                         parts == 2 ? kerf_scalar_at(reference, tensor, 2 * position + 1) : 0};
}

/* Element (row, column) of a matrix once `transpose` is applied. */
KERF_FORMULA kerf_number kerf_matrix_at(const kerf_reference *reference, int parts, int tensor,
                                        int64_t transpose, int64_t row, int64_t column)
{
    const int64_t width = reference->args.tensors[tensor].shape[1];
    const int64_t position = row * (transpose ? 1 : width) + column * (transpose ? width : 1);
    return kerf_conjugate_if(transpose == KERF_CONJUGATE_TRANSPOSE,
                             kerf_number_at(reference, parts, tensor, position));
}

/* The element of a matrix at an output's index. */
KERF_FORMULA kerf_number kerf_old_at(const kerf_reference *reference, int parts, int tensor,
                                     const int64_t *index)
{
    return kerf_number_at(reference, parts, tensor, kerf_position(reference, tensor, index));
}

static inline bool kerf_in_triangle(int64_t uplo, int64_t row, int64_t column)
{
    return uplo == KERF_UPPER ? row <= column : row >= column;
}

/* An element of the symmetric or Hermitian matrix of which the triangle `uplo` is stored. */
KERF_FORMULA kerf_number kerf_mirrored_at(const kerf_reference *reference, int parts, int tensor,
                                          int64_t uplo, bool hermitian, int64_t row, int64_t column)
{
    const int64_t mirror = hermitian ? KERF_CONJUGATE_TRANSPOSE : KERF_TRANSPOSE;
    const int64_t transpose = kerf_in_triangle(uplo, row, column) ? KERF_NO_TRANSPOSE : mirror;
    const kerf_number x = kerf_matrix_at(reference, parts, tensor, transpose, row, column);
    return (kerf_number){x.real, hermitian && row == column ? 0 : x.imaginary};
}

/* A sum of products of numbers. Start from all zeros. */
typedef struct {
    kerf_sum real, imaginary;
    /* Of the complex factors that met a NaN or an infinity: the range of their smaller part over
     * their larger. */
    bool has_partners;
    double least_slope, most_slope;
} kerf_products;

/* For a term with a factor that is not finite. */
void kerf_products_note_partner(kerf_products *sum, kerf_number a, kerf_number b);

KERF_FORMULA void kerf_products_add(kerf_products *sum, int parts, kerf_number a, kerf_number b)
{
    kerf_sum_product(&sum->real, a.real, b.real);
    if (parts == 2) {
        kerf_sum_product(&sum->real, -a.imaginary, b.imaginary);
        kerf_sum_product(&sum->imaginary, a.real, b.imaginary);
        kerf_sum_product(&sum->imaginary, a.imaginary, b.real);
        if (!isfinite((long double)a.real + a.imaginary + b.real + b.imaginary))
            kerf_products_note_partner(sum, a, b);
    }
}

/* The case's arithmetic, for a routine in which Netlib leaves out products with a zero. */
kerf_arithmetic kerf_skipping_zeros(const kerf_reference *reference);

static inline kerf_real kerf_real_update(const kerf_arithmetic *arithmetic, double alpha,
                                         kerf_sum sum, double beta, double old)
{
    kerf_sum rest = {0};
    if (beta != 0)
        kerf_sum_product(&rest, beta, old);
    if (alpha == 0 || (sum.terms == 0 && beta == 1))
        return kerf_sum_total(arithmetic, rest);
    return kerf_sum_scaled(arithmetic, alpha, sum, rest);
}

kerf_complex kerf_complex_update(const kerf_arithmetic *arithmetic, kerf_number alpha,
                                 kerf_products sum, kerf_number beta, kerf_number old);

/* alpha * sum + beta * old. A zero alpha or beta keeps its operand from the result, even where
 * that is NaN. */
KERF_FORMULA kerf_complex kerf_blas_update(const kerf_arithmetic *arithmetic, int parts,
                                           kerf_number alpha, const kerf_products *sum,
                                           kerf_number beta, kerf_number old)
{
    if (parts == 2)
        return kerf_complex_update(arithmetic, alpha, *sum, beta, old);
    return (kerf_complex){kerf_real_update(arithmetic, alpha.real, sum->real, beta.real, old.real)};
}

KERF_FORMULA kerf_complex kerf_products_total(const kerf_arithmetic *arithmetic, int parts,
                                              const kerf_products *sum)
{
    return kerf_blas_update(arithmetic, parts, KERF_ONE, sum, KERF_ZERO, KERF_ZERO);
}

/* A diagonal element of a Hermitian result: its imaginary part is neither read nor computed. */
kerf_complex kerf_diagonal_update(const kerf_arithmetic *arithmetic, double alpha,
                                  const kerf_products *sum, double beta, kerf_number old);

#endif
