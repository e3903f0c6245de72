#include "targets/support/cblas/routines.h"

static const cblas_enumerator layouts[] = {{"RowMajor", 101}, {"ColMajor", 102}};
static const cblas_enumerator transposes[] = {{"NoTrans", 111}, {"Trans", 112}, {"ConjTrans", 113}};
static const cblas_enumerator conjugates[] = {{"NoTrans", 111}, {"ConjTrans", 113}};
static const cblas_enumerator triangles[] = {{"Upper", 121}, {"Lower", 122}};
static const cblas_enumerator diagonals[] = {{"NonUnit", 131}, {"Unit", 132}};
static const cblas_enumerator sides[] = {{"Left", 141}, {"Right", 142}};

/* Each word is an array of one, so that its name is its address. */
static const cblas_word layout[] = {{CBLAS_CHOICE, "layout", NULL, layouts}};
static const cblas_word trans[] = {{CBLAS_CHOICE, "trans", NULL, transposes}};
static const cblas_word trans_a[] = {{CBLAS_CHOICE, "trans_a", NULL, transposes}};
static const cblas_word trans_b[] = {{CBLAS_CHOICE, "trans_b", NULL, transposes}};
static const cblas_word conjugate[] = {{CBLAS_CHOICE, "trans", NULL, conjugates}};
static const cblas_word uplo[] = {{CBLAS_CHOICE, "uplo", NULL, triangles}};
static const cblas_word diagonal[] = {{CBLAS_CHOICE, "unit_diagonal", NULL, diagonals}};
static const cblas_word side[] = {{CBLAS_CHOICE, "side", NULL, sides}};

static const cblas_word m[] = {{CBLAS_SIZE, "m"}};
static const cblas_word n[] = {{CBLAS_SIZE, "n"}};
static const cblas_word k[] = {{CBLAS_SIZE, "k"}};

static const cblas_word alpha[] = {{CBLAS_SCALAR, "alpha", "alpha_imag"}};
static const cblas_word beta[] = {{CBLAS_SCALAR, "beta", "beta_imag"}};
static const cblas_word real_alpha[] = {{CBLAS_REAL, "alpha"}};
static const cblas_word real_beta[] = {{CBLAS_REAL, "beta"}};
static const cblas_word cosine[] = {{CBLAS_REAL, "c"}};
static const cblas_word sine[] = {{CBLAS_REAL, "s"}};
static const cblas_word zero[] = {{CBLAS_REAL}};

static const cblas_word a[] = {{CBLAS_MATRIX, "a", "rows"}};
static const cblas_word b[] = {{CBLAS_MATRIX, "b", "rows"}};
static const cblas_word c[] = {{CBLAS_MATRIX, "c", "rows"}};
static const cblas_word x[] = {{CBLAS_VECTOR, "x", "step|reversed"}};
static const cblas_word y[] = {{CBLAS_VECTOR, "y", "step|reversed"}};
/* An input at level 1 may have the increment 0. */
static const cblas_word any_x[] = {{CBLAS_VECTOR, "x", "step|reversed|broadcast"}};
static const cblas_word any_y[] = {{CBLAS_VECTOR, "y", "step|reversed|broadcast"}};
/* Netlib leaves increments below 1 open where there is only one vector. */
static const cblas_word lone_x[] = {{CBLAS_VECTOR, "x", "step"}};
static const cblas_word result[] = {{CBLAS_ADDRESS, "result"}};

const kerf_dtype cblas_dtypes[CBLAS_DTYPES] = {KERF_F32, KERF_F64, KERF_C64, KERF_C128};

/* clang-format off */
#define ALL(name) {"s" name, "d" name, "c" name, "z" name}
#define REAL(name) {"s" name, "d" name}
#define COMPLEX(name) {NULL, NULL, "c" name, "z" name}

const cblas_routine cblas_routines[] = {
    {"gemm", ALL("gemm"), {layout, trans_a, trans_b, m, n, k, alpha, a, b, beta, c}},
    {"symm", ALL("symm"), {layout, side, uplo, m, n, alpha, a, b, beta, c}},
    {"hemm", COMPLEX("hemm"), {layout, side, uplo, m, n, alpha, a, b, beta, c}},
    {"syrk", ALL("syrk"), {layout, uplo, trans, n, k, alpha, a, beta, c}},
    {"herk", COMPLEX("herk"), {layout, uplo, conjugate, n, k, real_alpha, a, real_beta, c}},
    {"syr2k", ALL("syr2k"), {layout, uplo, trans, n, k, alpha, a, b, beta, c}},
    {"trmm", ALL("trmm"), {layout, side, uplo, trans, diagonal, m, n, alpha, a, b}},
    {"trsm", ALL("trsm"), {layout, side, uplo, trans, diagonal, m, n, alpha, a, b},
     .takes = "bounded_growth"},

    {"gemv", ALL("gemv"), {layout, trans, m, n, alpha, a, x, beta, y}},
    {"symv", REAL("symv"), {layout, uplo, n, alpha, a, x, beta, y}},
    {"hemv", COMPLEX("hemv"), {layout, uplo, n, alpha, a, x, beta, y}},
    {"ger", {"sger", "dger", "cgeru", "zgeru"}, {layout, m, n, alpha, x, y, a}},
    {"ger", COMPLEX("gerc"), {layout, m, n, alpha, x, y, a}, .takes = "conjugate=true"},
    {"syr", REAL("syr"), {layout, uplo, n, alpha, x, a}},
    {"her", COMPLEX("her"), {layout, uplo, n, real_alpha, x, a}},
    {"syr2", REAL("syr2"), {layout, uplo, n, alpha, x, y, a}},
    {"trmv", ALL("trmv"), {layout, uplo, trans, diagonal, n, a, x}},
    {"trsv", ALL("trsv"), {layout, uplo, trans, diagonal, n, a, x}, .takes = "bounded_growth"},

    {"dot", REAL("dot"), {n, any_x, any_y}, CBLAS_RETURNS_REAL},
    {"dot", {"dsdot"}, {n, any_x, any_y}, CBLAS_RETURNS_DOUBLE, .accumulator = KERF_F64},
    {"dot", {"sdsdot"}, {n, zero, any_x, any_y}, CBLAS_RETURNS_REAL, .accumulator = KERF_F64},
    {"dot", COMPLEX("dotu_sub"), {n, any_x, any_y, result}},
    {"dot", COMPLEX("dotc_sub"), {n, any_x, any_y, result}, .takes = "conjugate=true"},
    {"axpy", ALL("axpy"), {n, alpha, any_x, y}},
    {"copy", ALL("copy"), {n, any_x, y}},
    {"swap", ALL("swap"), {n, x, y}},
    {"rot", {"srot", "drot", "csrot", "zdrot"}, {n, x, y, cosine, sine}},
    {"scal", ALL("scal"), {n, alpha, lone_x}},
    {"scal", {NULL, NULL, "csscal", "zdscal"}, {n, real_alpha, lone_x}},
    {"nrm2", {"snrm2", "dnrm2", "scnrm2", "dznrm2"}, {n, lone_x}, CBLAS_RETURNS_REAL},
    {"asum", {"sasum", "dasum", "scasum", "dzasum"}, {n, lone_x}, CBLAS_RETURNS_REAL},
    {"iamax", {"isamax", "idamax", "icamax", "izamax"}, {n, lone_x}, CBLAS_RETURNS_INDEX},
    {0},
};
/* clang-format on */
