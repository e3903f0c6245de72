/* What the macros of kerf/check.h are made from. Include that one. */
#ifndef KERF_CHECK_MACROS_H
#define KERF_CHECK_MACROS_H

#define KERF_HERE __FILE__, __LINE__
#define KERF_FIRST(first, ...) first
#define KERF_REST(first, ...) __VA_ARGS__

/* clang-format off */
#define KERF_EACH(f, ...) KERF_EACH_OF(f, __VA_ARGS__)
#define KERF_EACH_OF(f, ...) KERF_EACH_BY_COUNT(__VA_ARGS__, \
    24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ~)(f, __VA_ARGS__)
#define KERF_EACH_BY_COUNT( \
    _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21, _22, _23, _24, \
    count, ...) KERF_EACH##count
#define KERF_EACH1(f, x) f(x)
#define KERF_EACH2(f, x, ...) f(x) KERF_EACH1(f, __VA_ARGS__)
#define KERF_EACH3(f, x, ...) f(x) KERF_EACH2(f, __VA_ARGS__)
#define KERF_EACH4(f, x, ...) f(x) KERF_EACH3(f, __VA_ARGS__)
#define KERF_EACH5(f, x, ...) f(x) KERF_EACH4(f, __VA_ARGS__)
#define KERF_EACH6(f, x, ...) f(x) KERF_EACH5(f, __VA_ARGS__)
#define KERF_EACH7(f, x, ...) f(x) KERF_EACH6(f, __VA_ARGS__)
#define KERF_EACH8(f, x, ...) f(x) KERF_EACH7(f, __VA_ARGS__)
#define KERF_EACH9(f, x, ...) f(x) KERF_EACH8(f, __VA_ARGS__)
#define KERF_EACH10(f, x, ...) f(x) KERF_EACH9(f, __VA_ARGS__)
#define KERF_EACH11(f, x, ...) f(x) KERF_EACH10(f, __VA_ARGS__)
#define KERF_EACH12(f, x, ...) f(x) KERF_EACH11(f, __VA_ARGS__)
#define KERF_EACH13(f, x, ...) f(x) KERF_EACH12(f, __VA_ARGS__)
#define KERF_EACH14(f, x, ...) f(x) KERF_EACH13(f, __VA_ARGS__)
#define KERF_EACH15(f, x, ...) f(x) KERF_EACH14(f, __VA_ARGS__)
#define KERF_EACH16(f, x, ...) f(x) KERF_EACH15(f, __VA_ARGS__)
#define KERF_EACH17(f, x, ...) f(x) KERF_EACH16(f, __VA_ARGS__)
#define KERF_EACH18(f, x, ...) f(x) KERF_EACH17(f, __VA_ARGS__)
#define KERF_EACH19(f, x, ...) f(x) KERF_EACH18(f, __VA_ARGS__)
#define KERF_EACH20(f, x, ...) f(x) KERF_EACH19(f, __VA_ARGS__)
#define KERF_EACH21(f, x, ...) f(x) KERF_EACH20(f, __VA_ARGS__)
#define KERF_EACH22(f, x, ...) f(x) KERF_EACH21(f, __VA_ARGS__)
#define KERF_EACH23(f, x, ...) f(x) KERF_EACH22(f, __VA_ARGS__)
#define KERF_EACH24(f, x, ...) f(x) KERF_EACH23(f, __VA_ARGS__)

/* Assignments may come in any order in C++ too, and tell an option of 0 from none. */
#define KERF_SET_OPTION(assignment) kerf_options assignment; /* NOLINT(bugprone-macro-parentheses) */
#define KERF_QUOTED(x) #x,
#define KERF_IF_CHOSEN(x) kerf_chosen-- == 0 ? (x) :
/* clang-format on */

#define KERF_DRAW_BUFFER(t, name, kind, dtype, ...)                       \
    __extension__({                                                       \
        kerf_buffer_options kerf_options = kerf_no_options();             \
        KERF_EACH(KERF_SET_OPTION, __VA_ARGS__)                           \
        kerf_take_buffer(t, name, kind, dtype, &kerf_options, KERF_HERE); \
    })

#define KERF_BUFFER(t, name, kind, dtype, ...) \
    KERF_ANY_POINTER(KERF_DRAW_BUFFER(t, name, kind, dtype, .count = __VA_ARGS__))

/* `checked_call` is the kernel's call as it is really made. */
#define KERF_TWO_CALLS(t, cpu_flags, reference, kernel, reference_call, kernel_call, checked_call) \
    do {                                                                                           \
        const kerf_comparison kerf_both = {reference,                                              \
                                           kernel,                                                 \
                                           cpu_flags,                                              \
                                           KERF_RETURNED_BY(reference_call),                       \
                                           KERF_RETURNED_BY(kernel_call),                          \
                                           KERF_HERE};                                             \
        const kerf_turn kerf_whose = kerf_begin_call(t, &kerf_both);                               \
        if (kerf_whose == KERF_CALL_REFERENCE)                                                     \
            KERF_CALL_AND_END(t, reference_call);                                                  \
        else if (kerf_whose == KERF_CALL_KERNEL)                                                   \
            KERF_CALL_AND_END(t, checked_call);                                                    \
    } while (0)

typedef enum kerf_draw_kind {
    KERF_DRAWS_SIZE,
    KERF_DRAWS_NUMBER,
    KERF_DRAWS_CHOICE,
    KERF_DRAWS_IN,
    KERF_DRAWS_INOUT,
    KERF_DRAWS_OUT,
    KERF_DRAWS_SCRATCH
} kerf_draw_kind;

typedef enum kerf_returned_kind {
    KERF_RETURNS_NOTHING,
    KERF_RETURNS_SIGNED,
    KERF_RETURNS_UNSIGNED,
    KERF_RETURNS_FLOAT,
    KERF_RETURNS_POINTER,
    KERF_RETURNS_OTHER
} kerf_returned_kind;

typedef struct kerf_returned {
    kerf_returned_kind kind;
    size_t size;
} kerf_returned;

typedef struct kerf_comparison {
    const char *reference, *kernel; /* as they were typed */
    const char *cpu_flags;
    kerf_returned by_reference, by_kernel;
    const char *file;
    int line;
} kerf_comparison;

typedef enum kerf_turn { KERF_CALL_NEITHER, KERF_CALL_REFERENCE, KERF_CALL_KERNEL } kerf_turn;

#define KERF_NO_ROWS INT64_MIN

/* A number that is not stated is NaN. */
#ifdef __cplusplus
extern "C" {
#endif

kerf_buffer_options kerf_no_options(void);
void kerf_add_check(int abi_version, const char *name, void (*body)(kerf_check *),
                    const kerf_contract *contract, const char *file, int line);
int64_t kerf_take_size(kerf_check *t, const char *name, int64_t min, int64_t max, const char *file,
                       int line);
double kerf_take_number(kerf_check *t, const char *name, double min, double max, const char *file,
                        int line);
int kerf_take_choice(kerf_check *t, const char *name, const char *const *choices, const char *file,
                     int line);
void *kerf_take_buffer(kerf_check *t, const char *name, kerf_draw_kind kind, kerf_dtype dtype,
                       const kerf_buffer_options *options, const char *file, int line);
int64_t kerf_stride_of(kerf_check *t, const char *name, const char *file, int line);
void kerf_state_returned(kerf_check *t, const kerf_buffer_options *options, const char *file,
                         int line);
kerf_turn kerf_begin_call(kerf_check *t, const kerf_comparison *comparison);
void kerf_end_call(kerf_check *t, const void *returned);

#ifdef __cplusplus
}

#include <type_traits>

struct kerf_any_pointer {
    void *memory;
    template <typename T> operator T *() const
    {
        return static_cast<T *>(memory);
    }
};
#define KERF_ANY_POINTER(memory) (kerf_any_pointer{memory})

/* A comma after a call that returns a value picks this operator, and after one that is void, the
 * built-in one. Either way the result has `value`. */
struct kerf_nothing {
    char value;
    static constexpr kerf_returned_kind kind = KERF_RETURNS_NOTHING;
};
template <typename T> struct kerf_something {
    T value;
    static constexpr kerf_returned_kind kind =
        std::is_floating_point<T>::value                       ? KERF_RETURNS_FLOAT
        : std::is_unsigned<T>::value                           ? KERF_RETURNS_UNSIGNED
        : std::is_integral<T>::value || std::is_enum<T>::value ? KERF_RETURNS_SIGNED
        : std::is_pointer<T>::value                            ? KERF_RETURNS_POINTER
                                                               : KERF_RETURNS_OTHER;
};
template <typename T> kerf_something<T> operator,(T value, kerf_nothing)
{
    return {value};
}

#define KERF_RETURNED_BY(call)                                                           \
    {                                                                                    \
        decltype(((call), kerf_nothing{}))::kind, sizeof(((call), kerf_nothing{}).value) \
    }
#define KERF_CALL_AND_END(t, call)                      \
    __extension__({                                     \
        const auto kerf_got = ((call), kerf_nothing{}); \
        kerf_end_call(t, &kerf_got.value);              \
    })

#else

#define KERF_ANY_POINTER(memory) (memory)
#define KERF_IS_VOID(call) __builtin_types_compatible_p(__typeof__(call), void)
#define KERF_VALUE_OF(call) __builtin_choose_expr(KERF_IS_VOID(call), ((void)(call), 0), (call))

/* clang-format off */
#define KERF_KIND_OF(value) _Generic((value), \
    signed char: KERF_RETURNS_SIGNED, short: KERF_RETURNS_SIGNED, int: KERF_RETURNS_SIGNED, \
    long: KERF_RETURNS_SIGNED, long long: KERF_RETURNS_SIGNED, \
    char: (char)-1 > 0 ? KERF_RETURNS_UNSIGNED : KERF_RETURNS_SIGNED, \
    bool: KERF_RETURNS_UNSIGNED, unsigned char: KERF_RETURNS_UNSIGNED, \
    unsigned short: KERF_RETURNS_UNSIGNED, unsigned: KERF_RETURNS_UNSIGNED, \
    unsigned long: KERF_RETURNS_UNSIGNED, unsigned long long: KERF_RETURNS_UNSIGNED, \
    float: KERF_RETURNS_FLOAT, double: KERF_RETURNS_FLOAT, long double: KERF_RETURNS_FLOAT, \
    default: __builtin_classify_type(value) == __builtin_classify_type((void *)0) \
        ? KERF_RETURNS_POINTER : KERF_RETURNS_OTHER)
#define KERF_RETURNED_BY(call) \
    {KERF_IS_VOID(call) ? KERF_RETURNS_NOTHING : KERF_KIND_OF(KERF_VALUE_OF(call)), \
     sizeof(__typeof__(KERF_VALUE_OF(call)))}
/* clang-format on */

#define KERF_CALL_AND_END(t, call)                  \
    __extension__({                                 \
        __auto_type kerf_got = KERF_VALUE_OF(call); \
        kerf_end_call(t, &kerf_got);                \
    })

#endif
#endif
