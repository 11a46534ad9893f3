// Rewrites an OBJ file as plain `v` and `f` lines, for assimp.
//
// assimp 5.2 passes over a vertex that is indented, has a number like .5, or has too few or too
// many, and every later index then names the wrong one. It also regroups faces by their object.
#include "raytrace/obj.h"

#include "failure.h"
#include "formats/number.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    span rest, line;
    size_t line_number, vertices, triangles;
    spool *plain;
} rewriter;

static bool refuse(const rewriter *self, const char *fault)
{
    return fail_input("%s, line %zu: %s", self->plain->name, self->line_number, fault);
}

static bool put(rewriter *self, const char *text)
{
    return spool_append(self->plain, text, strlen(text));
}

static void next_line(rewriter *self)
{
    self->line = take_line(&self->rest);
    self->line_number++;
    const char *comment = span_find(self->line, '#');
    // The one in "1.#INF" starts no comment.
    if (comment && (comment == self->line.begin || comment[-1] != '.'))
        self->line.end = comment;
}

// Empty at the end of a statement, which a backslash carries on to the next line.
static span next_word(rewriter *self)
{
    span word = take_word(&self->line);
    while (span_is(word, "\\")) {
        next_line(self);
        word = take_word(&self->line);
    }
    return word;
}

// A weight or a colour may follow.
static bool copy_vertex(rewriter *self)
{
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        number parsed;
        if (!number_parse(next_word(self), &parsed) || !number_store(&parsed, GPURUN_F64, &xyz[i]))
            return refuse(self, "a vertex needs three numbers");
    }
    char text[64];
    snprintf(text, sizeof text, "v %.9g %.9g %.9g\n", (float)xyz[0], (float)xyz[1], (float)xyz[2]);
    self->vertices++;
    return put(self, text);
}

static bool copy_corner(rewriter *self, span word)
{
    const char *slash = span_find(word, '/');
    word.end = slash ? slash : word.end;
    number parsed;
    int32_t index;
    if (!number_parse(word, &parsed) || !number_store(&parsed, GPURUN_I32, &index) || index == 0 ||
        index < -(int64_t)self->vertices)
        return refuse(self, "a face's corner is no vertex's number; they count from 1");
    char text[16];
    snprintf(text, sizeof text, " %" PRId32, index);
    return put(self, text);
}

static bool copy_face(rewriter *self)
{
    size_t corners = 0;
    bool done = put(self, "f");
    for (span word; done && !span_is_empty(word = next_word(self)); corners++)
        done = copy_corner(self, word);
    if (done && corners < 3)
        return refuse(self, "a face needs three corners");
    self->triangles += corners - 2;
    return done && put(self, "\n");
}

// As in "v1 2 3", or with a no-break space. Passing over a vertex would shift all later ones.
static bool lacks_space(span keyword)
{
    return (span_take(&keyword, "v") || span_take(&keyword, "f")) && !span_is_empty(keyword) &&
           !isalpha((unsigned char)*keyword.begin);
}

bool obj_rewrite(span text, spool *plain, size_t *triangles)
{
    rewriter self = {.rest = text, .plain = plain};
    while (!span_is_empty(self.rest)) {
        next_line(&self);
        span keyword = take_word(&self.line);
        if (lacks_space(keyword))
            return refuse(&self, "a plain space must follow v or f");
        if ((span_is(keyword, "v") && !copy_vertex(&self)) ||
            (span_is(keyword, "f") && !copy_face(&self)))
            return false;
    }
    *triangles = self.triangles;
    return self.triangles > 0 || fail_input("%s has no triangles", plain->name);
}
