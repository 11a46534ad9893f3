#include "raytrace/reference.h"

#include <stdlib.h>

enum { LEAF_SIZE = 8, SPATIAL_DEPTH = 64 };
// How far rounding in f32 may move a point, for each unit of distance from the ray's origin.
#define TOLERANCE 0x1p-19

typedef struct reference_entry {
    box bounds;
    uint32_t triangle;
} entry;

// With a count, a leaf of that many entries from `first`. Otherwise its children are the next node
// and node `first`.
typedef struct reference_node {
    box bounds;
    uint32_t first, count;
} node;

// Moves the entries whose centres lie in the lower half of the box's longest side to the front.
static uint32_t partition(entry *entries, uint32_t count, const box *bounds)
{
    vector size = box_size(bounds);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double middle = (double)bounds->low[axis] + bounds->high[axis];
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        entry each = entries[i];
        entries[i] = entries[lower];
        entries[lower] = each;
        lower += (double)each.bounds.low[axis] + each.bounds.high[axis] < middle;
    }
    return lower;
}

static void build_node(reference_tree *tree, uint32_t first, uint32_t count, unsigned depth)
{
    node *self = &tree->nodes[tree->node_count++];
    *self = (node){EMPTY_BOX, first, count};
    box centres = EMPTY_BOX;
    for (const entry *each = tree->entries + first; each < tree->entries + first + count; each++) {
        float centre[3];
        vector_store(box_centre(&each->bounds), centre);
        box_unite(&centres, centre, centre);
        box_unite(&self->bounds, each->bounds.low, each->bounds.high);
    }
    if (count <= LEAF_SIZE)
        return;
    uint32_t lower = depth < SPATIAL_DEPTH ? partition(tree->entries + first, count, &centres) : 0;
    if (lower == 0 || lower == count)
        lower = count / 2;
    build_node(tree, first, lower, depth + 1);
    self->first = tree->node_count, self->count = 0;
    build_node(tree, first + lower, count - lower, depth + 1);
}

bool reference_build(const host_array *mesh, reference_tree *tree)
{
    *tree = (reference_tree){mesh->data, mesh_count(mesh), .node_count = 0};
    tree->entries = calloc(tree->count + 1, sizeof(entry));
    tree->nodes = calloc(2 * tree->count + 1, sizeof(node)); // mostly never touched
    if (!tree->entries || !tree->nodes)
        return fail(EXIT_DEVICE_FAILED, "the host is out of memory for the check");
    uint32_t count = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        tree->entries[count] = (entry){EMPTY_BOX, i};
        box_add_triangle(&tree->entries[count].bounds, &tree->triangles[i]);
        count += triangle_can_be_hit(&tree->triangles[i]);
    }
    if (count)
        build_node(tree, 0, count, 0);
    return true;
}

void reference_release(reference_tree *tree)
{
    free(tree->entries);
    free(tree->nodes);
    *tree = (reference_tree){0};
}

typedef struct {
    const reference_tree *tree;
    vector origin, direction;
    double near, far;
    bool surely; // finds only what is hit whatever the rounding
    bool any_hit;
    gpurun_hit hit;
} search;

static bool passes_box(const search *ray, const box *bounds)
{
    const double origin[] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const double direction[] = {ray->direction.x, ray->direction.y, ray->direction.z};
    double near = ray->near, far = ray->far;
    for (int axis = 0; axis < 3; axis++) {
        double low = (bounds->low[axis] - origin[axis]) / direction[axis];
        double high = (bounds->high[axis] - origin[axis]) / direction[axis];
        double enter = signbit(direction[axis]) ? high : low,
               leave = signbit(direction[axis]) ? low : high;
        near = enter > near ? enter : near; // NaN, from a ray along a face, changes nothing
        far = leave < far ? leave : far;
    }
    return near <= far * (1 + 1e-12);
}

static double farthest_corner(const triangle *shape, vector origin)
{
    double most = 0;
    for (int i = 0; i < 3; i++)
        most = fmax(most, norm(minus(vector_of(shape->corners[i]), origin)));
    return most;
}

// A corner's weight is the volume that the ray's direction spans with the other two.
static void try_triangle(search *ray, uint32_t index)
{
    const triangle *shape = &ray->tree->triangles[index];
    vector corners[3], normal = triangle_normal(shape);
    for (int i = 0; i < 3; i++)
        corners[i] = minus(vector_of(shape->corners[i]), ray->origin);
    double slope = dot(normal, ray->direction), weights[3];
    double slack = ray->surely ? TOLERANCE * farthest_corner(shape, ray->origin) / fabs(slope) : 0;
    for (int i = 0; i < 3; i++) {
        vector across = cross(minus(corners[(i + 2) % 3], corners[(i + 1) % 3]), ray->direction);
        weights[i] = dot(corners[(i + 1) % 3], across) / slope;
        if (!(weights[i] >= (slack > 0 ? slack * norm(across) : 0)))
            return;
    }
    double t = dot(normal, corners[0]) / slope, margin = slack * norm(normal);
    if (t - margin >= ray->near && t + margin <= ray->far) {
        ray->far = t;
        ray->hit = (gpurun_hit){(float)t, (int32_t)index, (float)weights[1], (float)weights[2]};
    }
}

static void visit(search *ray, const node *self)
{
    if ((ray->any_hit && ray->hit.triangle >= 0) || !passes_box(ray, &self->bounds))
        return;
    for (uint32_t i = 0; i < self->count; i++)
        try_triangle(ray, ray->tree->entries[self->first + i].triangle);
    if (self->count)
        return;
    const node *lower = self + 1, *upper = &ray->tree->nodes[self->first];
    bool rises =
        dot(ray->direction, minus(box_centre(&upper->bounds), box_centre(&lower->bounds))) > 0;
    visit(ray, rises ? lower : upper);
    visit(ray, rises ? upper : lower);
}

static gpurun_hit find(const reference_tree *tree, const gpurun_ray *ray, double far, bool surely,
                       bool any_hit)
{
    search state = {
        .tree = tree,
        .origin = vector_of(ray->origin),
        .direction = vector_of(ray->direction),
        .near = fmax(ray->near, 0),
        .far = far,
        .surely = surely,
        .any_hit = any_hit,
        .hit = {INFINITY, -1, 0, 0},
    };
    double length = norm(state.direction);
    if (tree->node_count && length > 0 && isfinite(length + norm(state.origin)) &&
        ray->near <= ray->far)
        visit(&state, tree->nodes);
    return state.hit;
}

gpurun_hit reference_trace(const reference_tree *tree, const gpurun_ray *ray, bool any_hit)
{
    return find(tree, ray, ray->far, false, any_hit);
}

static bool is_surely_blocked(const reference_tree *tree, const gpurun_ray *ray, double far)
{
    return find(tree, ray, far, true, true).triangle >= 0;
}

const char *hit_fault(const reference_tree *tree, const gpurun_ray *ray, gpurun_hit hit)
{
    if (hit.triangle == -1)
        return hit.t == INFINITY ? NULL : "it misses, but not at infinity";
    if (hit.triangle < 0 || (size_t)hit.triangle >= tree->count)
        return "there is no such triangle";
    const triangle *shape = &tree->triangles[hit.triangle];
    if (!triangle_can_be_hit(shape))
        return "that triangle has no area, or is not finite";
    if (!(hit.t >= ray->near && hit.t <= ray->far && hit.t >= 0))
        return "that lies outside the ray's range";
    if (!(hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1 + TOLERANCE))
        return "u and v lie outside the triangle";
    vector origin = vector_of(ray->origin),
           reached = plus(origin, times(hit.t, vector_of(ray->direction)));
    bool meets = norm(minus(reached, triangle_point(shape, hit.u, hit.v))) <=
                 TOLERANCE * farthest_corner(shape, origin);
    return meets ? NULL : "the ray does not meet that triangle there";
}

const char *search_fault(const reference_tree *tree, const gpurun_ray *ray, gpurun_hit hit,
                         bool any_hit)
{
    if (hit.triangle < 0)
        return is_surely_blocked(tree, ray, ray->far) ? "the CPU finds a hit" : NULL;
    return !any_hit && is_surely_blocked(tree, ray, hit.t) ? "the CPU finds a closer hit" : NULL;
}

gpurun_ray bounce_ray(const triangle *triangles, const gpurun_ray *incoming, gpurun_hit hit,
                      bool by_cosine, uint64_t random)
{
    const triangle *shape = &triangles[hit.triangle];
    vector normal = triangle_facing_normal(shape, vector_of(incoming->direction));
    double y = (double)(random >> 32) * 0x1p-31 - 1,
           angle = (double)(uint32_t)random * 0x1p-31 * M_PI;
    vector sphere = {sqrt(1 - y * y) * cos(angle), y, sqrt(1 - y * y) * sin(angle)};

    gpurun_ray ray = {.far = INFINITY};
    double clearance = 0x1p-19 * triangle_magnitude(shape); // as in cl/raytrace/picture.cl
    vector_store(plus(triangle_point(shape, hit.u, hit.v), times(clearance, normal)), ray.origin);
    vector_store(by_cosine ? unit(plus(normal, sphere))
                           : times(dot(normal, sphere) < 0 ? -1 : 1, sphere),
                 ray.direction);
    return ray;
}
