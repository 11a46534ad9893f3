// OBJ, STL and glTF, through assimp.
#include "formats/text_encoding.h"
#include "raytrace/mesh.h"

#if HAVE_ASSIMP

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <limits.h>

static bool add_mesh(const struct aiMesh *mesh, const struct aiMatrix4x4 *place, spool *triangles)
{
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices != 3) // a point or a line
            continue;
        float corners[3][3];
        for (int i = 0; i < 3; i++) {
            struct aiVector3D corner = mesh->mVertices[face->mIndices[i]];
            aiTransformVecByMatrix4(&corner, place);
            vector_store((vector){corner.x, corner.y, corner.z}, corners[i]);
        }
        if (!triangles_add(triangles, corners[0], corners[1], corners[2]))
            return false;
    }
    return true;
}

// assimp can flatten a scene itself, but it then sorts the triangles by material.
// NOLINTNEXTLINE(misc-no-recursion)
static bool add_node(const struct aiScene *scene, const struct aiNode *node,
                     struct aiMatrix4x4 place, spool *triangles)
{
    aiMultiplyMatrix4(&place, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (!add_mesh(scene->mMeshes[node->mMeshes[i]], &place, triangles))
            return false;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!add_node(scene, node->mChildren[i], place, triangles))
            return false;
    return true;
}

enum { STEPS = aiProcess_Triangulate | aiProcess_ValidateDataStructure };

// assimp gathers the faces of objects that have the same name. Without the names, all stay in
// order.
static bool import_obj(const spool *file, const struct aiScene **scene)
{
    spool utf8 = {.name = file->name}, copy = {.name = file->name};
    span text;
    bool done = text_decode(file, &utf8, &text) &&
                (span_length(text) <= UINT_MAX ||
                 fail_input("%s is past the limit for OBJ, 4 GiB", file->name)) &&
                spool_append(&copy, text.begin, span_length(text));
    for (size_t i = 0; done && i < copy.size; i++)
        if (copy.bytes[i] == 'o' &&
            (i == 0 || copy.bytes[i - 1] == '\n' || copy.bytes[i - 1] == '\r'))
            copy.bytes[i] = '#';
    *scene = done ? aiImportFileFromMemory(copy.bytes, copy.size, STEPS, "obj") : NULL;
    spool_free(&utf8);
    spool_free(&copy);
    return done;
}

bool assimp_read(const spool *file, spool *triangles)
{
    const char *path = file->name;
    const struct aiScene *scene;
    if (!has_extension(path, ".obj"))
        scene = aiImportFile(path, STEPS);
    else if (!import_obj(file, &scene))
        return false;
    if (!scene)
        return fail_input("cannot read the mesh %s: %s", path, aiGetErrorString());
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    bool done = add_node(scene, scene->mRootNode, identity, triangles);
    aiReleaseImport(scene);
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
