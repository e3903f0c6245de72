#include "harness/supervisor/provenance.h"

#include "base/cpu.h"
#include "base/files.h"
#include "base/globs.h"
#include "base/random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

kerf_label kerf_new_run_id(void)
{
    static int64_t last; /* in milliseconds */
    struct timespec now;
    struct tm utc;
    kerf_label id;
    uint32_t salt = (uint32_t)getpid();
    clock_gettime(CLOCK_REALTIME, &now);
    getrandom(&salt, sizeof salt, 0);
    last = kerf_max(last + 1, now.tv_sec * 1000 + now.tv_nsec / 1000000);
    const time_t seconds = last / 1000;
    const size_t size =
        strftime(id.text, sizeof id.text, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
    snprintf(id.text + size, sizeof id.text - size, ".%03" PRId64 "Z-%08" PRIx32, last % 1000,
             salt);
    return id;
}

typedef struct {
    pid_t git; /* or 0 */
    int answer;
} question;

static question ask_git(const char *name)
{
    question asked = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return asked;
    char *commit = kerf_format_string("%s^{commit}", name);
    char *const words[] = {"git",  "rev-parse", "--verify", "--quiet", "--end-of-options",
                           commit, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (posix_spawnp(&asked.git, "git", &actions, NULL, words, environ) != 0) {
        asked.git = 0;
        close(ends[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    free(commit);
    asked.answer = ends[0];
    return asked;
}

static kerf_label answer_of(question asked)
{
    kerf_label revision = {""};
    if (!asked.git)
        return revision;
    waitpid(asked.git, NULL, 0);
    if (read(asked.answer, revision.text, sizeof revision.text - 1) > 0)
        revision.text[strcspn(revision.text, "\n")] = '\0';
    close(asked.answer);
    return revision;
}

kerf_label kerf_git_revision(const char *name)
{
    return answer_of(ask_git(name));
}

static question head_question;

void kerf_ask_for_head(void)
{
    head_question = ask_git("HEAD");
}

const char *kerf_revision_of(const kerf_settings *settings)
{
    static kerf_label head;
    if (head_question.git)
        head = answer_of(head_question);
    head_question.git = 0;
    if (settings->mode == KERF_MODE_BASE)
        return NULL;
    return settings->revision ? settings->revision : head.text[0] ? head.text : NULL;
}

static const char *widest_vectors(void)
{
    static const char *const flags[] = {"avx512f", "avx2", "avx"};
    static const char *widest;
    for (size_t i = 0; !widest && i < KERF_COUNT_OF(flags); i++) {
        kerf_text missing = {0};
        kerf_cpu_lacks(flags[i], &missing);
        widest = missing.size == 0 ? flags[i] : NULL;
        kerf_text_free(&missing);
    }
    return widest ? widest : "baseline";
}

kerf_label kerf_place_of(const kerf_unit *unit)
{
    /* A library that does not say what it uses may still choose by the CPU. */
    const bool silent = kerf_same(unit->isa, "default");
    kerf_label place;
    snprintf(place.text, sizeof place.text, "%s/%s%s%s", unit->group->catalog.lane, unit->isa,
             silent ? " on " : "", silent ? widest_vectors() : "");
    return place;
}

kerf_label kerf_build_of(const kerf_entry *entry)
{
    const uint64_t version = kerf_hash_string((uint64_t)entry->info.code, entry->info.version);
    kerf_label build;
    snprintf(build.text, sizeof build.text, "%016" PRIx64,
             kerf_hash_file(kerf_hash_file(version, entry->plugin), entry->library));
    return build;
}

static void add_once(kerf_text *list, const char *name)
{
    if (!kerf_matches_any(kerf_text_string(list), name))
        kerf_text_item(list, ",", "%s", name);
}

void kerf_name_engines_and_lanes(const kerf_settings *settings, kerf_text *engines,
                                 kerf_text *lanes)
{
    for (size_t i = 0; i < settings->group_count; i++) {
        const kerf_group *group = &settings->groups[i];
        unsigned used = group->engines;
        for (size_t entry = 0; entry < group->catalog.count; entry++)
            used |= kerf_engines_for(group, &group->catalog.entries[entry]);
        add_once(lanes, group->catalog.lane);
        for (int engine = 0; kerf_engine_names[engine]; engine++)
            if (used >> engine & 1)
                add_once(engines, kerf_engine_names[engine]);
        if (used >> KERF_EVERY_INPUT & 1)
            add_once(engines, "accuracy");
    }
}
