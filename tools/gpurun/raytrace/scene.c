// The generated scene: a fluted trefoil knot among balls, on a floor.
#include "raytrace/mesh.h"
#include "workloads/input.h"

enum { BALLS = 48 };
#define TAU (2 * M_PI)

typedef struct {
    vector centre;
    double radius;
} ball;

// A point for each `along` and `around` from 0 to 1.
typedef vector surface(const ball *place, double along, double around);

static vector knot_spine(double along)
{
    double angle = TAU * along, reach = 1.45 + 0.62 * cos(3 * angle);
    return (vector){reach * sin(2 * angle), 1.13 + 0.68 * sin(3 * angle), reach * cos(2 * angle)};
}

static vector knot_surface(const ball *place, double along, double around)
{
    along = fmod(along, 1), around = fmod(around, 1); // so that the seams close exactly
    vector spine = knot_spine(along), forward = unit(minus(knot_spine(along + 1e-5), spine));
    vector side = unit(cross(forward, (vector){0, 1, 0})), up = cross(side, forward);
    double angle = TAU * (around + 5 * along),
           thickness = place->radius * (0.78 + 0.3 * fabs(sin(3 * TAU * around)));
    return plus(spine, times(thickness, plus(times(cos(angle), side), times(sin(angle), up))));
}

static vector ball_surface(const ball *place, double along, double around)
{
    double angle = TAU * fmod(along, 1), ring = sin(M_PI * fmin(around, 1 - around));
    return plus(place->centre, times(place->radius, (vector){ring * cos(angle), cos(M_PI * around),
                                                             ring * sin(angle)}));
}

static triangle *put(triangle *next, vector a, vector b, vector c)
{
    vector_store(a, next->corners[0]);
    vector_store(b, next->corners[1]);
    vector_store(c, next->corners[2]);
    return next + 1;
}

// Uses at most `budget` triangles, in a grid that is `slenderness` times as long as wide.
static triangle *tessellate(triangle *next, surface *shape, const ball *place, size_t budget,
                            double slenderness)
{
    size_t width = (size_t)sqrt((double)budget / 2 / slenderness),
           length = width < 3 ? 0 : budget / 2 / width;
    for (size_t i = 0; i < length; i++) {
        double near = (double)i / (double)length, far = (double)(i + 1) / (double)length;
        vector a = shape(place, near, 0), b = shape(place, far, 0);
        for (size_t j = 1; j <= width; j++) {
            double around = (double)j / (double)width;
            vector c = shape(place, far, around), d = shape(place, near, around);
            next = put(put(next, a, b, c), a, c, d);
            a = d, b = c;
        }
    }
    return next;
}

// Halves a right triangle until there are `count`, which may be any number.
static triangle *pave(triangle *next, vector corner, vector a, vector b, size_t count)
{
    if (count <= 1)
        return count ? put(next, corner, a, b) : next;
    vector middle = times(0.5, plus(a, b));
    return pave(pave(next, middle, corner, a, count / 2), middle, b, corner, count - count / 2);
}

// On a sunflower's spiral, which keeps them apart.
static ball place_ball(unsigned number, uint64_t seed)
{
    double chance = (double)(random_at(seed, number) >> 11) * 0x1p-53,
           radius = 0.12 + 0.36 * chance * chance;
    double reach = 0.62 * sqrt(21 + number), angle = 2.399963 * number;
    return (ball){{reach * cos(angle), radius, reach * sin(angle)}, radius};
}

void scene_generate(triangle *triangles, size_t count, uint64_t seed)
{
    triangle *next = tessellate(triangles, knot_surface, &(ball){.radius = 0.42}, count * 5 / 8, 8);
    for (unsigned i = 0; i < BALLS; i++) {
        ball place = place_ball(i, seed);
        next = tessellate(next, ball_surface, &place, count / 3 / BALLS, 2);
    }
    size_t left = count - (size_t)(next - triangles);
    const vector floor[] = {{-32, 0, -32}, {32, 0, -32}, {32, 0, 32}, {-32, 0, 32}};
    next = pave(next, floor[0], floor[1], floor[3], left / 2);
    pave(next, floor[2], floor[3], floor[1], left - left / 2);
}
