#include "raytrace/tree_check.h"

#include "formats/element.h"

#include <stdlib.h>

enum { ROW = 16, MAX_DEPTH = 24, PAIR = 1, APART = 2 };
#define LEAF 0x80000000U

typedef struct {
    uint32_t top_end, subtrees, order_row;
    float unscale, shift[3], scale;
    float centres[8];
} header;

typedef struct {
    uint32_t boxes[3][4];
    float origin[4];
    uint32_t children[4];
} node;

typedef struct {
    float corners[3][4];
    struct {
        uint32_t index, names;
    } triangles[2];
} quad;

typedef struct {
    const char *tree;
    size_t bytes;
    const host_array *mesh;
    bool *seen;
    tree_findings *found;
} walk;

static bool complain(walk *self, const char *format, size_t number)
{
    if (!self->found->fault[0])
        snprintf(self->found->fault, sizeof self->found->fault, format, number);
    return false;
}

static const void *record_at(walk *self, size_t row, size_t size)
{
    self->found->used_bytes += size;
    if (row * ROW >= sizeof(header) && row * ROW + size <= self->bytes)
        return self->tree + row * ROW;
    complain(self, "a child lies outside the tree, at row %zu", row);
    return NULL;
}

// Devices may flush what is too small for a normal float.
static bool is_same(float stored, float expected)
{
    return stored == expected || fabsf(stored - expected) < 0x1p-126F;
}

// Too thin for can_be_hit in cl/raytrace/leaves.cl to tell from a line, or too small.
static bool may_be_left_out(const triangle *shape, double scale)
{
    box bounds = EMPTY_BOX;
    box_add_triangle(&bounds, shape);
    vector size = box_size(&bounds);
    return norm(triangle_normal(shape)) <= 0x1p-41 * dot(size, size) + 0x1p-120 / scale / scale;
}

static bool check_triangle(walk *self, const quad *leaf, unsigned which, box *bounds)
{
    const header *space = (const header *)self->tree;
    size_t index = leaf->triangles[which].index;
    if (index >= mesh_count(self->mesh) || self->seen[index])
        return complain(self, "triangle %zu is in the tree twice, or is none of the mesh's", index);
    self->seen[index] = true;

    const triangle *shape = (const triangle *)self->mesh->data + index;
    bool can_be_hit = triangle_can_be_hit(shape);
    bool is_left_out = isnan(leaf->corners[0][2 + which]);
    self->found->unhittable += is_left_out;
    if (is_left_out)
        return !can_be_hit || may_be_left_out(shape, space->scale) ||
               complain(self, "triangle %zu is left out of its leaf", index);
    unsigned second = leaf->triangles[which].names & 3, third = leaf->triangles[which].names >> 2;
    if (!can_be_hit || second > 2 || third > 2 || second == third)
        return complain(self, "triangle %zu is in a leaf that it should not be in", index);

    const unsigned places[] = {3 - second - third, second, third};
    triangle stored;
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++) {
            stored.corners[corner][axis] =
                leaf->corners[axis][places[corner] ? places[corner] + which : 0];
            if (!is_same(stored.corners[corner][axis],
                         (shape->corners[corner][axis] - space->shift[axis]) * space->scale))
                return complain(self, "triangle %zu has other corners in the tree", index);
        }
    box_add_triangle(bounds, &stored);
    return true;
}

static bool check_leaf(walk *self, uint32_t child, box *bounds)
{
    size_t quads = child & APART ? 2 : 1;
    const quad *leaf = record_at(self, child & ~(LEAF | PAIR | APART), quads * sizeof *leaf);
    self->found->leaves++;
    if (!leaf || !check_triangle(self, leaf, 0, bounds))
        return false;
    if ((child & (PAIR | APART)) == PAIR)
        return check_triangle(self, leaf, 1, bounds);
    if (!isnan(leaf->corners[0][3]) || !isnan(leaf[quads - 1].corners[0][3]))
        return complain(self, "the leaf of triangle %zu has a corner too many",
                        leaf->triangles[0].index);
    return quads == 1 || check_triangle(self, leaf + 1, 0, bounds);
}

static double area_of(vector size)
{
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

// The child's box must hold `inside`. Its area counts towards the cost.
static bool check_box(walk *self, const node *parent, int child, const box *inside)
{
    double sides[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t word = parent->boxes[axis][child];
        double centre = parent->origin[axis] + (double)float_from_bits(word);
        double reach = float_from_bits(word << 16);
        bool is_empty = inside->low[0] > inside->high[0];
        if (is_empty
                ? reach != -INFINITY
                : !(centre - reach <= inside->low[axis] && centre + reach >= inside->high[axis]))
            return complain(self, "a box of the node at row %zu does not fit what is in it",
                            (size_t)((const char *)parent - self->tree) / ROW);
        sides[axis] = is_empty ? 0 : 2 * reach;
    }
    double *cost =
        parent->children[child] & LEAF ? &self->found->sah_leaves : &self->found->sah_nodes;
    *cost += area_of((vector){sides[0], sides[1], sides[2]});
    return true;
}

static bool check_node(walk *self, size_t row, size_t depth, box *bounds)
{
    const node *parent = record_at(self, row, sizeof *parent);
    self->found->depth = depth > self->found->depth ? depth : self->found->depth;
    if (!parent || depth > MAX_DEPTH || self->found->nodes++ > mesh_count(self->mesh))
        return complain(self, "the tree is deeper than %zu levels, or has a loop", MAX_DEPTH);
    for (int i = 0; i < 4; i++) {
        uint32_t child = parent->children[i];
        box inside = EMPTY_BOX;
        bool valid = child == LEAF || (child & LEAF ? check_leaf(self, child, &inside)
                                                    : check_node(self, child, depth + 1, &inside));
        if (!valid || !check_box(self, parent, i, &inside))
            return false;
        box_unite(bounds, inside.low, inside.high);
    }
    return true;
}

bool tree_walk(const void *tree, size_t bytes, const host_array *mesh, tree_findings *found)
{
    *found = (tree_findings){0};
    walk self = {tree, bytes, mesh, calloc(mesh_count(mesh) + 1, sizeof(bool)), found};
    if (!self.seen)
        return fail(EXIT_DEVICE_FAILED, "the host is out of memory for the check");
    box root = EMPTY_BOX;
    bool valid = check_node(&self, sizeof(header) / ROW, 1, &root);
    for (size_t i = 0; valid && i < mesh_count(mesh); i++)
        valid = self.seen[i] || complain(&self, "triangle %zu is not in the tree", i);
    free(self.seen);
    double area = root.low[0] <= root.high[0] ? area_of(box_size(&root)) : 1;
    found->sah_nodes = 1 + found->sah_nodes / area;
    found->sah_leaves /= area;
    return true;
}

bool tree_order_offset(gpurun_context *context, cl_mem tree, size_t *offset)
{
    header top;
    if (!succeeded(gpurun_download(context, tree, 0, &top, sizeof top)))
        return false;
    *offset = (size_t)top.order_row * ROW;
    return true;
}
