// Points, boxes and triangles on the host, in double precision.
#ifndef CLI_RAYTRACE_VECTOR_H
#define CLI_RAYTRACE_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} vector;

typedef struct {
    float corners[3][3];
} triangle;

typedef struct {
    float low[3], high[3];
} box;

#define EMPTY_BOX ((box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline vector vector_of(const float xyz[3])
{
    return (vector){xyz[0], xyz[1], xyz[2]};
}

static inline void vector_store(vector a, float xyz[3])
{
    xyz[0] = (float)a.x, xyz[1] = (float)a.y, xyz[2] = (float)a.z;
}

static inline vector plus(vector a, vector b)
{
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector minus(vector a, vector b)
{
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector times(double factor, vector a)
{
    return (vector){factor * a.x, factor * a.y, factor * a.z};
}

static inline double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double norm(vector a)
{
    return sqrt(dot(a, a));
}

static inline vector unit(vector a)
{
    return times(1 / norm(a), a);
}

// Its length is twice the area.
static inline vector triangle_normal(const triangle *shape)
{
    vector a = vector_of(shape->corners[0]);
    return cross(minus(vector_of(shape->corners[1]), a), minus(vector_of(shape->corners[2]), a));
}

// The unit normal of the side that a ray along `direction` meets.
static inline vector triangle_facing_normal(const triangle *shape, vector direction)
{
    vector normal = unit(triangle_normal(shape));
    return dot(normal, direction) < 0 ? normal : times(-1, normal);
}

static inline bool triangle_can_be_hit(const triangle *shape)
{
    vector normal = triangle_normal(shape);
    double size = fabs(normal.x) + fabs(normal.y) + fabs(normal.z);
    return size > 0 && isfinite(size);
}

// Of its largest coordinate.
static inline double triangle_magnitude(const triangle *shape)
{
    double most = 0;
    for (int i = 0; i < 9; i++) {
        double each = fabsf(shape->corners[i / 3][i % 3]);
        most = each > most ? each : most;
    }
    return most;
}

static inline vector triangle_point(const triangle *shape, double u, double v)
{
    return plus(
        times(1 - u - v, vector_of(shape->corners[0])),
        plus(times(u, vector_of(shape->corners[1])), times(v, vector_of(shape->corners[2]))));
}

static inline void box_unite(box *bounds, const float low[3], const float high[3])
{
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = low[axis] < bounds->low[axis] ? low[axis] : bounds->low[axis];
        bounds->high[axis] = high[axis] > bounds->high[axis] ? high[axis] : bounds->high[axis];
    }
}

static inline void box_add_triangle(box *bounds, const triangle *shape)
{
    for (int corner = 0; corner < 3; corner++)
        box_unite(bounds, shape->corners[corner], shape->corners[corner]);
}

static inline vector box_size(const box *bounds)
{
    return minus(vector_of(bounds->high), vector_of(bounds->low));
}

static inline vector box_centre(const box *bounds)
{
    return times(0.5, plus(vector_of(bounds->high), vector_of(bounds->low)));
}

#endif
