// Includes are expanded without evaluating #if, which stays the compiler's job. So an include that
// cannot be found becomes an #error in its place, and fails only if the compiler reaches it.
#include "runtime/source.h"

#include "runtime/error.h"
#include "runtime/file.h"
#include "runtime/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_BYTES (16 * MIB)
enum { MAX_DEPTH = 64 };

typedef struct source_file {
    char *name; // as the compiler's messages will show it
    char *text;
    bool in_library;
    uint64_t id; // the same for two paths to one file, and usable in a macro's name
    const struct source_file *includer;
} source_file;

typedef struct {
    const source_request *request;
    FILE *out;
} expansion;

static gpurun_status expand(const expansion *work, const source_file *file, int depth);

static void close_source(source_file *file)
{
    free(file->name);
    free(file->text);
    file->name = file->text = NULL;
}

// Takes over `path`.
static bool open_on_disk(char *path, source_file *file)
{
    size_t size;
    struct stat status;
    file->name = path;
    file->text = path ? gpurun_file_read(path, MAX_SOURCE_BYTES, &size) : NULL;
    if (file->text && strlen(file->text) != size)
        errno = EILSEQ; // UTF-16, or no text at all
    else if (file->text && stat(path, &status) == 0) {
        file->id = status.st_ino ^ (uint64_t)status.st_dev << 48;
        return true;
    }
    close_source(file);
    return false;
}

static bool open_in_library(const source_request *request, const char *name, source_file *file)
{
    file->in_library = true;
    if (request->kernel_dir)
        return open_on_disk(gpurun_format("%s/%s", request->kernel_dir, name), file);
    for (const embedded_file *entry = gpurun_embedded_files; entry->name; entry++) {
        if (strcmp(entry->name, name) != 0)
            continue;
        file->name = gpurun_format("gpurun/%s", name);
        file->text = strdup((const char *)entry->text);
        file->id = UINT64_MAX - (entry - gpurun_embedded_files);
        if (file->name && file->text)
            return true;
        break;
    }
    close_source(file);
    return false;
}

static bool open_include(const source_request *request, const char *name, source_file *file)
{
    const source_file *from = file->includer;
    if (name[0] == '/')
        return open_on_disk(strdup(name), file);
    if (!from->in_library) { // a user's header must not stand in for one of the library's
        const char *slash = strrchr(from->name, '/');
        int directory = slash ? (int)(slash + 1 - from->name) : 0;
        if (open_on_disk(gpurun_format("%.*s%s", directory, from->name, name), file))
            return true;
        for (const char *const *dir = request->user.include_dirs; dir && *dir; dir++)
            if (open_on_disk(gpurun_format("%s/%s", *dir, name), file))
                return true;
    }
    return open_in_library(request, name, file);
}

static void write_position(FILE *out, const source_file *file, unsigned line)
{
    fprintf(out, "#line %u \"", line);
    for (const char *letter = file->name; *letter; letter++) {
        if (*letter == '"' || *letter == '\\')
            fputc('\\', out);
        fputc(*letter == '\n' ? ' ' : *letter, out);
    }
    fputs("\"\n", out);
}

// Past spaces and block comments, which the preprocessor reads as spaces.
static const char *skip_blanks(const char *at)
{
    at += strspn(at, " \t");
    for (const char *end; strncmp(at, "/*", 2) == 0 && (end = strstr(at + 2, "*/"));)
        at = end + 2 + strspn(end + 2, " \t");
    return at;
}

// What follows `#word` if the line is that directive, or else NULL.
static const char *after_directive(const char *line, const char *word)
{
    line = skip_blanks(line);
    if (*line != '#')
        return NULL;
    line = skip_blanks(line + 1);
    if (strncmp(line, word, strlen(word)) != 0)
        return NULL;
    return skip_blanks(line + strlen(word));
}

// Whether a block comment is open after the text from `at` to `end`.
static bool ends_in_comment(const char *at, const char *end, bool in_comment)
{
    for (char quote = 0; at < end; at++) {
        if (in_comment) {
            in_comment = !(at[0] == '*' && at[1] == '/');
            at += !in_comment;
        } else if (quote) {
            if (*at == '\\')
                at++;
            else if (*at == quote)
                quote = 0;
        } else if (*at == '"' || *at == '\'') {
            quote = *at;
        } else if (at[0] == '/' && at[1] == '/') {
            break;
        } else if (at[0] == '/' && at[1] == '*') {
            in_comment = true;
            at++;
        }
    }
    return in_comment;
}

static bool is_being_expanded(const source_file *file)
{
    for (const source_file *outer = file->includer; outer; outer = outer->includer)
        if (outer->id == file->id)
            return true;
    return false;
}

static gpurun_status expand_include(const expansion *work, const source_file *from,
                                    const char *operand, int depth)
{
    bool opens = *operand == '"' || *operand == '<';
    size_t length = opens ? strcspn(operand + 1, "\">\n") : 0;
    if (!opens || !operand[1 + length] || operand[1 + length] == '\n') {
        fputs("#error \"#include needs a file name in quotes or angle brackets\"\n", work->out);
        return GPURUN_OK;
    }
    char *name = strndup(operand + 1, length);
    if (!name)
        return NO_HOST_MEMORY();
    gpurun_status status = GPURUN_OK;
    source_file file = {.includer = from};
    if (!open_include(work->request, name, &file))
        fprintf(work->out, "#error \"cannot read the included file %s\"\n", name);
    else if (!is_being_expanded(&file)) // its guard would have emptied it
        status = expand(work, &file, depth + 1);
    close_source(&file);
    free(name);
    return status;
}

static bool is_pragma_once(const char *line)
{
    const char *pragma = after_directive(line, "pragma");
    return pragma && strncmp(pragma, "once", 4) == 0;
}

// The end of the line, past any that continue it or that a comment opened on it covers.
static const char *end_of_line(const char *line, unsigned *number)
{
    for (bool in_comment = false;;) {
        const char *end = strchrnul(line, '\n');
        in_comment = ends_in_comment(line, end, in_comment);
        const char *last = end > line && end[-1] == '\r' ? end - 1 : end;
        bool continued = last > line && last[-1] == '\\';
        ++*number;
        if (!*end || !(in_comment || continued))
            return end;
        line = end + 1;
    }
}

static gpurun_status expand(const expansion *work, const source_file *file, int depth)
{
    if (depth > MAX_DEPTH || ftell(work->out) > (long)MAX_SOURCE_BYTES)
        return INVALID("%s: includes may nest %d deep and add up to %" PRIu64 " MiB", file->name,
                       MAX_DEPTH, MAX_SOURCE_BYTES / MIB);
    const char *line = file->text + (strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    unsigned number = 1;
    bool once = false;
    write_position(work->out, file, number);
    while (*line) {
        const char *end = end_of_line(line, &number);
        const char *included = after_directive(line, "include");
        bool turns_once = !once && is_pragma_once(line);
        if (included)
            TRY(expand_include(work, file, included, depth));
        else if (turns_once)
            fprintf(work->out, "#ifndef GPURUN_ONCE_%" PRIx64 "\n#define GPURUN_ONCE_%" PRIx64 "\n",
                    file->id, file->id);
        else
            fprintf(work->out, "%.*s\n", (int)(end - line), line);
        once = once || turns_once;
        // The compiler ignores #line in a branch that it skips, so say it again after each.
        if (included || turns_once || after_directive(line, "el") || after_directive(line, "endif"))
            write_position(work->out, file, number);
        line = *end ? end + 1 : end;
    }
    if (once)
        fputs("#endif\n", work->out);
    return GPURUN_OK;
}

static gpurun_status write_defines(const char *const *defines, FILE *out)
{
    for (; defines && *defines; defines++) {
        const char *equals = strchrnul(*defines, '=');
        if (equals == *defines || strchr(*defines, '\n'))
            return INVALID("a define is NAME or NAME=VALUE on one line, not \"%s\"", *defines);
        fprintf(out, "#define %.*s %s\n", (int)(equals - *defines), *defines,
                *equals ? equals + 1 : "1");
    }
    return GPURUN_OK;
}

static gpurun_status open_root(const source_request *request, source_file *file)
{
    const gpurun_program_args *user = &request->user;
    if (request->library) {
        if (open_in_library(request, request->library, file))
            return GPURUN_OK;
        return INVALID("cannot read %s in the kernel directory %s: %s", request->library,
                       request->kernel_dir ? request->kernel_dir : "(built in)", strerror(errno));
    }
    if (user->source) {
        file->name = strdup(user->path ? user->path : "source");
        file->text = strdup(user->source);
        return file->name && file->text ? GPURUN_OK : NO_HOST_MEMORY();
    }
    if (!user->path)
        return INVALID("a program needs a path or a source");
    if (open_on_disk(strdup(user->path), file))
        return GPURUN_OK;
    return INVALID("cannot read %s: %s", user->path,
                   errno == EILSEQ ? "it holds zero bytes; save it as UTF-8" : strerror(errno));
}

gpurun_status gpurun_source_expand(const source_request *request, char **text)
{
    size_t size;
    expansion work = {.request = request, .out = open_memstream(text, &size)};
    if (!work.out)
        return NO_HOST_MEMORY();
    source_file root = {0};
    gpurun_target_write_defines(request->target, work.out);
    gpurun_status status = write_defines(request->user.defines, work.out);
    source_file prelude = {.name = "gpurun", .text = (char *)request->prelude, .in_library = true};
    if (status == GPURUN_OK && prelude.text)
        status = expand(&work, &prelude, 0);
    if (status == GPURUN_OK)
        status = open_root(request, &root);
    if (status == GPURUN_OK)
        status = expand(&work, &root, 0);
    close_source(&root);

    bool complete = !ferror(work.out);
    if ((fclose(work.out) != 0 || !complete) && status == GPURUN_OK)
        status = NO_HOST_MEMORY();
    if (status != GPURUN_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
