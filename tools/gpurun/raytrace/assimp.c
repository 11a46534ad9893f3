// OBJ, STL and glTF, through assimp.
#include "formats/text_encoding.h"
#include "raytrace/mesh.h"
#include "raytrace/obj.h"

#if HAVE_ASSIMP

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <dlfcn.h>
#include <endian.h>
#include <limits.h>

// assimp is loaded when a mesh needs it. Linked, it would cost every command 5 ms, and its C++
// library would shut out a driver that brings a newer one.
static struct {
    __typeof__(aiImportFile) *aiImportFile;
    __typeof__(aiImportFileFromMemory) *aiImportFileFromMemory;
    __typeof__(aiGetErrorString) *aiGetErrorString;
    __typeof__(aiReleaseImport) *aiReleaseImport;
    __typeof__(aiMultiplyMatrix4) *aiMultiplyMatrix4;
    __typeof__(aiTransformVecByMatrix4) *aiTransformVecByMatrix4;
} assimp;

static bool load_assimp(const char *path)
{
    void *library = dlopen(ASSIMP_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define FIND(name) (*(void **)&assimp.name = dlsym(library, #name))
    return (library && FIND(aiImportFile) && FIND(aiImportFileFromMemory) &&
            FIND(aiGetErrorString) && FIND(aiReleaseImport) && FIND(aiMultiplyMatrix4) &&
            FIND(aiTransformVecByMatrix4)) ||
           fail_input("cannot read %s without assimp: %s", path, dlerror());
}

static bool add_mesh(const struct aiMesh *mesh, const struct aiMatrix4x4 *place, spool *triangles)
{
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices != 3) // a point or a line
            continue;
        float corners[3][3];
        for (int i = 0; i < 3; i++) {
            struct aiVector3D corner = mesh->mVertices[face->mIndices[i]];
            assimp.aiTransformVecByMatrix4(&corner, place);
            vector_store((vector){corner.x, corner.y, corner.z}, corners[i]);
        }
        if (!triangles_add(triangles, corners[0], corners[1], corners[2]))
            return false;
    }
    return true;
}

// assimp can flatten a scene itself, but it then sorts the triangles by material.
static bool add_node(const struct aiScene *scene, const struct aiNode *node,
                     struct aiMatrix4x4 place, spool *triangles)
{
    assimp.aiMultiplyMatrix4(&place, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (!add_mesh(scene->mMeshes[node->mMeshes[i]], &place, triangles))
            return false;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!add_node(scene, node->mChildren[i], place, triangles))
            return false;
    return true;
}

enum { STEPS = aiProcess_Triangulate | aiProcess_ValidateDataStructure };

static bool add_scene(const struct aiScene *scene, spool *triangles)
{
    if (!scene)
        return fail_input("cannot read the mesh %s: %s", triangles->name,
                          assimp.aiGetErrorString());
    struct aiMatrix4x4 identity = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    bool done = add_node(scene, scene->mRootNode, identity, triangles);
    assimp.aiReleaseImport(scene);
    return done;
}

static bool add_text(const spool *text, const char *format, spool *triangles)
{
    if (text->size > UINT_MAX)
        return fail_input("%s is past the limit for text, 4 GiB", text->name);
    return add_scene(assimp.aiImportFileFromMemory(text->bytes, text->size, STEPS, format),
                     triangles);
}

static bool read_obj(span text, spool *copy, spool *triangles)
{
    size_t expected;
    return obj_rewrite(text, copy, &expected) && add_text(copy, "obj", triangles) &&
           (triangles->size == expected * sizeof(triangle) ||
            fail_input("%s has a face that cannot be split into triangles; it may cross itself",
                       copy->name));
}

// assimp knows only lower case, and takes a file that is cut short for a whole one.
static bool read_text_stl(span text, spool *copy, spool *triangles)
{
    if (!spool_append(copy, text.begin, span_length(text)))
        return false;
    for (size_t i = 0; i < copy->size; i++)
        copy->bytes[i] = (char)tolower((unsigned char)copy->bytes[i]);
    size_t tail = copy->size < 512 ? copy->size : 512;
    if (!tail || !memmem(copy->bytes + copy->size - tail, tail, "endsolid", strlen("endsolid")))
        return fail_input("%s does not end with endsolid: it is cut short, or no STL", copy->name);
    return add_text(copy, "stl", triangles);
}

// A header may start with "solid" as text does, so the size tells them apart.
static bool has_size_of_binary_stl(const spool *file)
{
    enum { HEADER = 80, FACET = 50 };
    uint32_t count;
    if (file->size < HEADER + sizeof count)
        return false;
    memcpy(&count, file->bytes + HEADER, sizeof count);
    return file->size == HEADER + sizeof count + (uint64_t)FACET * le32toh(count);
}

bool assimp_read(const spool *file, spool *triangles)
{
    if (!load_assimp(file->name))
        return false;
    bool is_obj = has_extension(file->name, ".obj"), is_stl = has_extension(file->name, ".stl");
    if (!is_obj && (!is_stl || has_size_of_binary_stl(file)))
        return add_scene(assimp.aiImportFile(file->name, STEPS), triangles);
    if (is_stl && text_is_binary((span){file->bytes, file->bytes + file->size}))
        return fail_input("%s is not as long as the count of triangles in its header says",
                          file->name);
    spool utf8 = {.name = file->name}, copy = {.name = file->name};
    span text;
    bool done = text_decode(file, &utf8, &text) &&
                (is_obj ? read_obj : read_text_stl)(text, &copy, triangles);
    spool_free(&utf8);
    spool_free(&copy);
    return done;
}

#else

bool assimp_read(const spool *file, spool *triangles)
{
    (void)triangles;
    return fail_input(
        "cannot read %s: this gpurun was built without assimp; PLY and .npy need none", file->name);
}

#endif
