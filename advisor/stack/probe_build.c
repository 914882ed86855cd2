#include "stack/probe_build.h"

#include "base/console.h"
#include "base/files.h"
#include "base/locations.h"
#include "base/process.h"
#include "base/text.h"
#include "settings/settings.h"
#include "shared/base/hash.h"
#include "shared/base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROBE_NAME "mpidoctor-probe"
#define SUPPORT_NAME "libmpidoctor-probe.so"
#define COMPILE_SECONDS 300.0
#define LARGEST_PART_BYTES (64 * MIB)

struct parts {
    const char *source_root;
    string_list sources;
    const char *support;
    const char *build;
};

static error_text find_parts(struct arena *arena, const struct mpicc *mpicc, struct parts *parts)
{
    parts->source_root = location_installed(arena, "share/mpidoctor/probe");
    parts->support = location_installed(arena, "lib/mpidoctor/" SUPPORT_NAME);
    parts->sources =
        directory_glob(arena, parts->source_root, "{main,mpi/*,checks/*,checks/*/*}.c");
    if (parts->sources.count == 0)
        return arena_format(arena, "this installation has no probe sources in %s",
                            parts->source_root);

    string_list inputs = directory_glob(arena, parts->source_root, "{,*/,*/*/}*.{c,h,def}");
    uint64_t hash = mpicc->identity;
    LIST_ADD(arena, inputs, parts->support);
    LIST_EACH (input, inputs) {
        char *data = NULL;
        size_t bytes = 0;
        error_text error = file_read(arena, *input, LARGEST_PART_BYTES, &data, &bytes);
        if (error)
            return arena_format(arena, "cannot read %s: %s", *input, error);
        hash = hash_bytes(hash, data, bytes);
    }
    parts->build = arena_format(arena, "%016" PRIx64, hash);
    return NULL;
}

/* conda's wrappers name a compiler that is a separate package; any C compiler will do for us. */
static char **compiler_environment(struct arena *arena, bool missing)
{
    struct change use_cc[] = {{.name = "OMPI_CC", .to = "cc"}, {.name = "MPICH_CC", .to = "cc"}};
    return environment_with(arena, environ, (settings){.items = use_cc, .count = missing ? 2 : 0});
}

static error_text compile(struct arena *arena, const struct mpicc *mpicc, const struct parts *parts,
                          const char *directory)
{
    const char *program = arena_format(arena, "%s/" PROBE_NAME, directory);
    const bool lacks_compiler = mpicc->compiler && !program_find(arena, mpicc->compiler);
    const char *options[] = {
        arena_format(arena, "-DPROBE_BUILD=%s", parts->build),
        arena_format(arena, "-I%s", parts->source_root),
        arena_format(arena, "-L%s", directory),
        "-std=c11",
        "-O1",
        "-D_GNU_SOURCE",
        "-DMPIDOCTOR_PROBE",
        "-pthread",
        "-lmpidoctor-probe",
        "-Wl,-rpath,$ORIGIN",
        /* The support library's own needs are met at run time, whatever this linker can see. */
        "-Wl,--allow-shlib-undefined",
        "-o",
        program,
    };
    string_list command = {0};
    string_list output = {0};
    LIST_ADD(arena, command, mpicc->path);
    strings_add_all(arena, &command, parts->sources);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        LIST_ADD(arena, command, options[i]);

    /* That missing compiler is also what would have told the program where its library lies. */
    if (lacks_compiler)
        LIST_EACH (folder, mpicc->library_folders)
            LIST_ADD(arena, command, arena_format(arena, "-Wl,-rpath,%s", *folder));
    struct process_end end = process_capture(
        arena, command, compiler_environment(arena, lacks_compiler), COMPILE_SECONDS, &output);
    if (process_succeeded(end) && access(program, X_OK) == 0)
        return NULL;
    return arena_format(arena, "%s did not build the probe; it %s%s", mpicc->path,
                        process_describe_end(arena, end), text_quote_lines(arena, output));
}

static error_text copy_support(struct arena *arena, const struct parts *parts,
                               const char *directory)
{
    char *data = NULL;
    size_t bytes = 0;
    error_text error = file_read(arena, parts->support, LARGEST_PART_BYTES, &data, &bytes);
    return error ? error
                 : file_replace(arena, arena_format(arena, "%s/" SUPPORT_NAME, directory), data,
                                bytes);
}

static error_text cannot_write(struct arena *arena, const char *directory, error_text error)
{
    return arena_format(arena, "cannot put the probe in %s: %s; choose a place with --probe-dir",
                        directory, error);
}

/* Built aside and renamed, so that jobs that start together each see a whole probe or none. */
static error_text build(struct arena *arena, const struct mpicc *mpicc, const struct parts *parts,
                        const char *directory)
{
    char *aside = arena_format(arena, "%s/.building.XXXXXX", directory);
    error_text error = directory_make_with_parents(arena, directory);
    if (error || !mkdtemp(aside))
        return cannot_write(arena, directory, error ? error : strerror(errno));

    console_progress("building the probe with %s", mpicc->path);
    error = copy_support(arena, parts, aside);
    error_text problem =
        error ? cannot_write(arena, directory, error) : compile(arena, mpicc, parts, aside);
    if (!problem && chmod(aside, 0755) == 0 &&
        rename(aside, arena_format(arena, "%s/%s", directory, parts->build)) == 0)
        return NULL;
    if (!problem && errno != ENOTEMPTY && errno != EEXIST)
        problem = cannot_write(arena, directory, strerror(errno));
    directory_remove_with_contents(aside);
    return problem;
}

static bool look_in(struct arena *arena, const char *directory, struct probe_binary *probe)
{
    probe->path = arena_format(arena, "%s/%s/" PROBE_NAME, directory, probe->build);
    return access(probe->path, X_OK) == 0;
}

error_text probe_prepare(struct arena *arena, const struct mpicc *mpicc, const char *probe_dir,
                         struct probe_binary *probe)
{
    struct parts parts = {0};
    error_text problem = find_parts(arena, mpicc, &parts);
    if (problem)
        return problem;
    probe->build = parts.build;
    if (!probe_dir && look_in(arena, location_installed(arena, "lib/mpidoctor/probes"), probe))
        return NULL;

    const char *cache = location_cache(arena);
    if (!probe_dir && !cache)
        return "there is no place for the probe: set HOME or MPIDOCTOR_CACHE_DIR, or give "
               "--probe-dir";
    const char *directory =
        probe_dir ? path_absolute(arena, probe_dir) : arena_format(arena, "%s/probes", cache);
    if (look_in(arena, directory, probe))
        return NULL;

    /* A cleaner of old files may have left the folder without its probe. */
    const char *folder = path_directory(arena, probe->path);
    if (access(folder, F_OK) == 0 && !look_in(arena, directory, probe))
        directory_remove_with_contents(folder);
    problem = build(arena, mpicc, &parts, directory);
    if (!problem && !look_in(arena, directory, probe))
        problem = arena_format(arena, "cannot run %s: %s; choose a place with --probe-dir",
                               probe->path, strerror(errno));
    return problem;
}
