/* KERF_CHECKED_CALL(function, arguments...) is function(arguments...), with a check that the
 * function keeps the calling convention, as hand-written assembly may not. A violation is a finding
 * of kind `abi`; docs/scenarios.md lists the checks.
 *
 * It takes up to 32 arguments, evaluates each once, and converts them as the prototype says without
 * a warning. In C, put an argument that has a comma between braces in parentheses. In C++, only a
 * function with a fixed list of trivially copyable parameters is checked, and any other callable is
 * just called. */
#ifndef KERF_ABI_H
#define KERF_ABI_H

#include "kerf/trampoline.h"

#ifndef __cplusplus
/* NOLINTBEGIN(bugprone-*, performance-no-int-to-ptr): the probe converts on purpose */

#define KERF_CHECKED_CALL(...) \
    KERF_ABI_CALL(__COUNTER__, KERF_ABI_COUNT(__VA_ARGS__), __VA_ARGS__, )

/* This level expands `id` and `count`, so that the next can paste them. */
#define KERF_ABI_CALL(id, count, ...) KERF_ABI_CALL_AS(id, count, __VA_ARGS__)
#define KERF_ABI_CALL_AS(id, n, function, ...)                                               \
    __extension__({                                                                          \
        KERF_ABI_QUIET_PROBE                                                                 \
        typedef KERF_ABI_POINTER_TO(function) kerf_type_##id;                                \
        static kerf_abi_site kerf_site_##id = {                                              \
            .salt = id,                                                                      \
            .count = n,                                                                      \
            .sizes = {KERF_ABI_EACH_##n(KERF_ABI_SIZE, id, 0, __VA_ARGS__)}};                \
        kerf_type_##id kerf_entry_##id = (kerf_type_##id)kerf_abi_recorder(&kerf_site_##id); \
        if (kerf_entry_##id)                                                                 \
            kerf_entry_##id(KERF_ABI_EACH_##n(KERF_ABI_PROBE, id, 0, __VA_ARGS__));          \
        kerf_abi_call kerf_call_##id;                                                        \
        kerf_entry_##id = (kerf_type_##id)kerf_abi_begin(&kerf_call_##id, &kerf_site_##id,   \
                                                         (kerf_abi_function)(function));     \
        KERF_ABI_QUIET_END                                                                   \
        KERF_ABI_QUIET_CONVERSIONS                                                           \
        kerf_entry_##id(KERF_ABI_EACH_##n(KERF_ABI_ITSELF, id, 0, __VA_ARGS__));             \
        KERF_ABI_QUIET_END                                                                   \
    })

/* To gcc, &f would carry f's attribute `const`, and calls through it could be dropped or moved. */
#ifdef __clang__
#define KERF_ABI_POINTER_TO(f) KERF_ABI_TYPE(f)
#else
#define KERF_ABI_POINTER_TO(f)                                                             \
    __typeof__(__builtin_choose_expr(                                                      \
        __builtin_types_compatible_p(__typeof__(f), __typeof__(*(f))), (__typeof__(f) *)0, \
        ((void)0, (f))))
#endif

/* The comma makes an array a pointer, and a bit-field a value. */
#define KERF_ABI_TYPE(a) __typeof__((void)0, (a))
#define KERF_ABI_IS(a, first_class, last_class)                          \
    (__builtin_classify_type(*(KERF_ABI_TYPE(a) *)0) >= (first_class) && \
     __builtin_classify_type(*(KERF_ABI_TYPE(a) *)0) <= (last_class) && KERF_ABI_SIZE(a, , ) <= 8)
#define KERF_ABI_SIZE(a, index, salt) sizeof(KERF_ABI_TYPE(a))
#define KERF_ABI_ITSELF(a, index, salt) a
#define KERF_ABI_PROBE(a, index, salt)                                                           \
    __builtin_choose_expr(KERF_ABI_IS(a, 1, 4), KERF_ABI_INTEGER_TAG(index, salt),               \
                          __builtin_choose_expr(KERF_ABI_IS(a, 8, 8),                            \
                                                KERF_ABI_REAL_TAG(index, salt),                  \
                                                (union {                                         \
                                                    int64_t words[KERF_ABI_SIZE(a, , ) / 8 + 1]; \
                                                    KERF_ABI_TYPE(a) value;                      \
                                                }){{KERF_ABI_BYTES_TAG(index, salt)}}            \
                                                    .value))

/* clang-format off */
#define KERF_ABI_PRAGMA(text) _Pragma(#text)
#define KERF_ABI_IGNORE(warning) KERF_ABI_PRAGMA(GCC diagnostic ignored warning)
#define KERF_ABI_QUIET_END _Pragma("GCC diagnostic pop")
#define KERF_ABI_QUIET_CONVERSIONS                                                                 \
    _Pragma("GCC diagnostic push") KERF_ABI_IGNORE("-Wconversion")                                 \
    KERF_ABI_IGNORE("-Wsign-conversion") KERF_ABI_IGNORE("-Wfloat-conversion")
#ifdef __clang__
#define KERF_ABI_QUIET_PROBE                                                                       \
    _Pragma("GCC diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")             \
    KERF_ABI_IGNORE("-Wint-conversion")
#else
#define KERF_ABI_QUIET_PROBE                                                                       \
    KERF_ABI_QUIET_CONVERSIONS KERF_ABI_IGNORE("-Woverflow") KERF_ABI_IGNORE("-Wint-conversion")   \
    KERF_ABI_IGNORE("-Wunused-result") KERF_ABI_IGNORE("-Wformat")                                 \
    KERF_ABI_IGNORE("-Wformat-nonliteral") KERF_ABI_IGNORE("-Wformat-security")                    \
    KERF_ABI_IGNORE("-Wstringop-overflow") KERF_ABI_IGNORE("-Wstringop-overread")                  \
    KERF_ABI_IGNORE("-Walloc-size-larger-than=")
#endif

#define KERF_ABI_COUNT(...) KERF_ABI_PICK(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, )
#define KERF_ABI_PICK(f, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16,    \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) n
/* clang-format on */

/* m(argument, index, salt) for each argument. The list ends with an empty one. */
#define KERF_ABI_EACH_0(m, s, i, ...)
#define KERF_ABI_EACH_1(m, s, i, a, ...) m(a, i, s)
#define KERF_ABI_EACH_2(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_1(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_3(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_2(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_4(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_3(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_5(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_4(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_6(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_5(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_7(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_6(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_8(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_7(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_9(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_8(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_10(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_9(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_11(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_10(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_12(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_11(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_13(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_12(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_14(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_13(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_15(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_14(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_16(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_15(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_17(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_16(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_18(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_17(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_19(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_18(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_20(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_19(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_21(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_20(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_22(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_21(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_23(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_22(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_24(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_23(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_25(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_24(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_26(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_25(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_27(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_26(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_28(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_27(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_29(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_28(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_30(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_29(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_31(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_30(m, s, i + 1, __VA_ARGS__)
#define KERF_ABI_EACH_32(m, s, i, a, ...) m(a, i, s), KERF_ABI_EACH_31(m, s, i + 1, __VA_ARGS__)

/* NOLINTEND(bugprone-*, performance-no-int-to-ptr) */
#else

#include <type_traits>
#include <utility>

#define KERF_CHECKED_CALL(...) ::kerf_abi::call(__VA_ARGS__)

namespace kerf_abi
{

/* How a value is passed. */
template <class T> using passed = std::conditional_t<std::is_reference<T>::value, void *, T>;

template <class T> constexpr bool is_plain()
{
    return std::is_trivially_copy_constructible<passed<T>>::value &&
           std::is_trivially_copyable<passed<T>>::value;
}

template <> constexpr bool is_plain<void>()
{
    return true;
}

template <bool... Each>
using all = std::is_same<std::integer_sequence<bool, true, Each...>,
                         std::integer_sequence<bool, Each..., true>>;

/* Takes any number without a warning. */
template <class T> struct number {
    template <class From, class = std::enable_if_t<std::is_convertible<From, T>::value>>
    number(From from) : value(static_cast<T>(from))
    {
    }
    operator T() const
    {
        return value;
    }
    T value;
};

template <class T> using parameter = std::conditional_t<std::is_arithmetic<T>::value, number<T>, T>;

/* Only a 32-bit integer gets the tag of an integer, and only that tag's lower half. */
template <class T, int Index> const T &probe()
{
    constexpr bool narrow =
        (std::is_integral<T>::value || std::is_enum<T>::value) && sizeof(T) == 4;
    constexpr int64_t tag = std::is_same<T, bool>::value ? 1
                            : narrow ? KERF_ABI_INTEGER_TAG(Index, 0) & 0xffffffff
                                     : KERF_ABI_BYTES_TAG(Index, 0);
    static const union {
        int64_t words[sizeof(T) / 8 + 1];
        T value;
    } bytes = {{tag}};
    return bytes.value;
}

template <class R, class... P, int... Index>
__attribute__((no_sanitize("undefined"))) const kerf_abi_site *
site_of(R (*)(P...), std::integer_sequence<int, Index...>)
{
    static kerf_abi_site site = {0, sizeof...(P), {sizeof(passed<P>)...}, 0, 0, 0, {}};
    if (const kerf_abi_function recorder = kerf_abi_recorder(&site))
        reinterpret_cast<passed<R> (*)(passed<P>...)>(recorder)(probe<passed<P>, Index>()...);
    return &site;
}

template <class R, class... P>
auto is_checked(R (*)(P...))
    -> all<sizeof...(P) <= KERF_ABI_MOST_ARGUMENTS, is_plain<R>(), is_plain<P>()...>;
std::false_type is_checked(...);

template <class R, class... P>
auto call(R (*function)(P...), parameter<P>... arguments)
    -> std::enable_if_t<decltype(is_checked(function))::value, R>
{
    kerf_abi_call record;
    const kerf_abi_function entry =
        kerf_abi_begin(&record, site_of(function, std::make_integer_sequence<int, sizeof...(P)>()),
                       reinterpret_cast<kerf_abi_function>(function));
    return reinterpret_cast<R (*)(P...)>(entry)(static_cast<P>(arguments)...);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
template <class F, class... A,
          class Pointer =
              std::conditional_t<std::is_pointer<std::decay_t<F>>::value, std::decay_t<F>, int>,
          class = std::enable_if_t<!decltype(is_checked(Pointer()))::value>>
decltype(auto) call(F &&callable, A &&...arguments)
{
    return std::forward<F>(callable)(std::forward<A>(arguments)...);
}
#pragma GCC diagnostic pop

} // namespace kerf_abi

#endif
#endif
