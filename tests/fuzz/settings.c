/* A config, contract or accepted file is read, or refused with its line. */
#include "tests/fuzz/support.h"

#include "base/files.h"
#include "harness/case/contract_file.h"
#include "harness/cli/config.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const lines[] = {"\n",
                                    "\r\n",
                                    "\xef\xbb\xbf",
                                    " # note",
                                    "[blis]\n",
                                    "[cblas:./a b.so]\n",
                                    "[accepted]\n",
                                    "41b13ee1 see https://example.org/1.\n",
                                    "targets = simd, './mine.so'\n",
                                    "time = 10m\n",
                                    "pull_request_time = 1.5 h\n",
                                    "cases = 9\n",
                                    "seed = 9223372036854775807\n",
                                    "jobs = 2\n",
                                    "timeout = 0.2s\n",
                                    "max-dim = 8\n",
                                    "max-findings = 1\n",
                                    "accepted = ../a.txt\n",
                                    "lanes = asan, plain\n",
                                    "engines = sweep afl\n",
                                    "ops = gemm,*pool*\n",
                                    "dtypes = F32\n",
                                    "kernels = \"a\"\n",
                                    "isa = avx2\n",
                                    "contract = c.ini\n",
                                    "library = ./l.so\n",
                                    "base = .\n",
                                    "weight = 3\n",
                                    "[cblas_?gemm]\n",
                                    "integer_bits = 64\n",
                                    "symbol_suffix = 64_\n",
                                    "overread_bytes = 16\n",
                                    "alignment = 64\n",
                                    "ulps = 3.5\n",
                                    "accumulator = f16\n",
                                    "flush_to_zero = true\n",
                                    "own_heap = false\n"};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_with_words(data, size, room, &(kerf_random){seed}, lines, KERF_COUNT_OF(lines));
}

static void require_cause(bool good, const kerf_error *error)
{
    require(good || strstr(error->text, "line ") || strstr(error->text, "not a text file"),
            "a refusal names the line", error->text);
}

static void read_from_path(const char *path)
{
    kerf_error error = {""};
    kerf_config config;
    kerf_accepted accepted = {0};
    require_cause(kerf_config_read(path, &config, &accepted, &error), &error);
    require_cause(kerf_accepted_read(path, &accepted, &error), &error);
    for (size_t i = 0; i < accepted.count; i++)
        require(kerf_acceptance_of(&accepted, accepted.entries[i].id) == &accepted.entries[i],
                "an accepted id is found, once", accepted.entries[i].id);
    kerf_config_free(&config);
    kerf_accepted_free(&accepted);
}

static void read_contract(kerf_text *text)
{
    kerf_error error = {""};
    kerf_contract contract = {0};
    const bool good = kerf_normalize_text(text, &error) &&
                      kerf_contract_apply(text->data, "", &(kerf_contract){0}, &error);
    require_cause(good, &error);
    require(!good || kerf_contract_apply(text->data, "cblas_sgemm", &contract, &error),
            "a contract that passed the check applies to any kernel", error.text);
    require(contract.overread_bytes <= KERF_MAX_CONTRACT_BYTES &&
                contract.alignment <= KERF_MAX_CONTRACT_BYTES && !isnan(contract.ulps),
            "a contract is in range", "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    kerf_text text = {0};
    const int file = memfd_create("settings", MFD_CLOEXEC);
    require(kerf_write_all(file, data, size), "the input can be written", "");
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    read_from_path(path);
    close(file);
    kerf_text_add(&text, data, size);
    read_contract(&text);
    kerf_text_free(&text);
    return 0;
}
