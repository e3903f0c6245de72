/* Whatever a kernel and the sanitizers print becomes a report of printable UTF-8 in proportion. */
#include "tests/fuzz/support.h"

#include "base/files.h"
#include "base/printable.h"
#include "harness/exec/stacks.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const char *const lines[] = {
    "\n",
    "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000014\n",
    "a.c:9:5: runtime error: signed integer overflow\n",
    "    #0 0x7f00  (kerf-worker+0x1) (BuildId: 12ab)\n",
    "    #1 0x7f10  (<unknown module>)\n",
    "    #2 0x7f20  (/lib/libc.so.6+0x3c04f) (BuildId: 34cd)\n",
    "    #3 0x7f30  (/lib/libm.so+0x9)\n",
    "kerf-worker(+0x9)[0x7f40]\n",
    "lib.so(f+0x9)[0x7f50]\n",
    "Shadow bytes around the buggy address:\n",
    "\x1b[31m\xc3\xa9\xf0\x9f\x98\x80"};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_with_words(data, size, room, &(kerf_random){seed}, lines, KERF_COUNT_OF(lines));
}

/* By libc's decoder, which shares nothing with kerf's. */
static void require_printable(kerf_text *text)
{
    static const char *locale;
    locale = locale ? locale : setlocale(LC_CTYPE, "C.UTF-8");
    require(locale, "the locale C.UTF-8 exists", "");
    kerf_make_printable(text);
    const char *string = kerf_text_string(text);
    require(strlen(string) == text->size && !strchr(string, '\x1b') &&
                mbstowcs(NULL, string, 0) != (size_t)-1,
            "it is printable UTF-8", string);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { CAPTURED = 1 << 12 };
    kerf_text report = {0};
    const int capture = kerf_open_capture(CAPTURED);
    kerf_write_all(capture, data, size);
    kerf_close_capture(capture, &report);
    require(size > CAPTURED ? report.size <= CAPTURED : report.size == size,
            "a capture keeps what fits, and no more", "");
    kerf_tidy_stacks(&report);
    require(report.size <= 100 * size + 1, "tidying adds no more than the frames' places", "");
    require_printable(&report);

    kerf_text_clear(&report);
    kerf_text_add(&report, data, size);
    require_printable(&report);
    kerf_text_free(&report);
    return 0;
}
