// Polygons to triangles: a fan from the first corner where that is right, and else by cutting ears.
#include "raytrace/mesh.h"

#include <string.h>

// Finding ears takes cubic time at worst.
enum { MOST_CONCAVE_CORNERS = 256 };

// Positive if a, b and c turn the polygon's way.
static double turn(vector normal, const float *a, const float *b, const float *c)
{
    return dot(normal, cross(minus(vector_of(b), vector_of(a)), minus(vector_of(c), vector_of(a))));
}

static vector normal_of(const float **corners, size_t count)
{
    vector sum = {0}, first = vector_of(corners[0]);
    for (size_t i = 2; i < count; i++)
        sum = plus(sum, cross(minus(vector_of(corners[i - 1]), first),
                              minus(vector_of(corners[i]), first)));
    return sum;
}

// A fan covers a polygon if none of its triangles lies the wrong way round.
static bool fan_is_right(vector normal, const float **corners, size_t count)
{
    for (size_t i = 2; i < count; i++)
        if (turn(normal, corners[0], corners[i - 1], corners[i]) < -1e-6 * dot(normal, normal))
            return false;
    return true;
}

static bool is_ear(vector normal, const float **corners, size_t count, size_t tip)
{
    const float *a = corners[(tip + count - 1) % count], *b = corners[tip],
                *c = corners[(tip + 1) % count];
    for (size_t i = 2; i + 1 < count; i++) {
        const float *other = corners[(tip + i) % count];
        if (turn(normal, a, b, other) > 0 && turn(normal, b, c, other) > 0 &&
            turn(normal, c, a, other) >= 0)
            return false;
    }
    return turn(normal, a, b, c) > 0;
}

bool triangles_add_polygon(spool *triangles, const float **corners, size_t count)
{
    vector normal = count > 3 ? normal_of(corners, count) : (vector){0};
    while (count > 3 && !fan_is_right(normal, corners, count)) {
        if (count > MOST_CONCAVE_CORNERS)
            return fail_input("%s has a concave face of %zu corners; the limit is %d",
                              triangles->name, count, MOST_CONCAVE_CORNERS);
        size_t tip = 0;
        while (tip + 1 < count && !is_ear(normal, corners, count, tip))
            tip++;
        if (!triangles_add(triangles, corners[(tip + count - 1) % count], corners[tip],
                           corners[(tip + 1) % count]))
            return false;
        memmove(corners + tip, corners + tip + 1, (--count - tip) * sizeof *corners);
    }
    for (size_t i = 2; i < count; i++)
        if (!triangles_add(triangles, corners[0], corners[i - 1], corners[i]))
            return false;
    return true;
}
