/* Finds the rule files. db_entry.c reads one. */
#include "rules/db.h"

#include "base/files.h"
#include "base/locations.h"
#include "shared/base/units.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST_FILE_BYTES MIB

static error_text load_file(struct arena *arena, struct db *db, const char *path)
{
    char *text = NULL;
    size_t bytes = 0;
    error_text error = file_read(arena, path, LARGEST_FILE_BYTES, &text, &bytes);
    if (error)
        return arena_format(arena, "%s: %s", path, error);
    return db_add_entry(arena, db, path, text, bytes);
}

/* glob() passes over what it cannot read, and a rule must not go missing in silence. */
static error_text check_readable(struct arena *arena, const char *directory)
{
    DIR *opened = opendir(directory);
    if (!opened)
        return arena_format(arena, "rule directory %s: %s", directory, strerror(errno));
    closedir(opened);
    return NULL;
}

string_list db_files_in(struct arena *arena, const char *directory)
{
    return directory_glob(arena, directory, "{,*/}*.[jJ][sS][oO][nN]");
}

error_text db_load_directory(struct arena *arena, struct db *db, const char *directory)
{
    error_text problem = check_readable(arena, directory);
    string_list folders = directory_glob(arena, directory, "*/");
    string_list paths = db_files_in(arena, directory);

    for (size_t i = 0; !problem && i < folders.count; i++)
        problem = check_readable(arena, folders.items[i]);
    for (size_t i = 0; !problem && i < paths.count; i++)
        problem = load_file(arena, db, paths.items[i]);
    return problem;
}

static int by_priority(const void *left, const void *right)
{
    const struct rule *a = left;
    const struct rule *b = right;
    return a->priority != b->priority ? b->priority - a->priority : strcmp(a->id, b->id);
}

error_text db_load(struct arena *arena, struct db *db)
{
    const string_list directories = location_rules(arena);
    error_text problem = NULL;

    *db = (struct db){0};
    for (size_t i = 0; !problem && i < directories.count; i++)
        problem = db_load_directory(arena, db, directories.items[i]);
    if (db->rules.count > 0)
        qsort(db->rules.items, db->rules.count, sizeof *db->rules.items, by_priority);
    return problem;
}

const struct app *db_find_app(const struct db *db, const char *id)
{
    LIST_EACH (app, db->apps)
        if (strcasecmp(app->id, id) == 0)
            return app;
    return NULL;
}
