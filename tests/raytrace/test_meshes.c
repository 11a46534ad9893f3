// Reading meshes, and refusing broken ones.
#include "files.h"
#include "rays.h"

#include <stdlib.h>
#include <string.h>

#define VERTICES(count)                                                                            \
    "element vertex " #count "\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define TEXT "ply\nformat ascii 1.0\n"
#define SQUARE "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n"

// `expected` has the x and y of each corner, as digits.
static void assert_mesh(const char *path, const char *expected)
{
    host_array mesh;
    expect(mesh_load(path, &mesh), "%s", failure_message());
    char text[256] = "", *next = text;
    for (size_t i = 0; i < mesh.count; i += 3)
        next += sprintf(next, "%s%g%g",
                        i == 0  ? ""
                        : i % 9 ? " "
                                : ", ",
                        ((const float *)mesh.data)[i], ((const float *)mesh.data)[i + 1]);
    assert_string_equal(text, expected);
    array_free(&mesh);
}

static void assert_text_mesh(const char *path, const char *text, const char *expected)
{
    files_write_text(path, text);
    assert_mesh(path, expected);
}

TEST(reads_text_ply_as_people_save_it)
{
    const char *square = "00 10 11, 00 11 01";
    assert_text_mesh("a.ply", TEXT VERTICES(4) FACES(1) SQUARE "4 0 1 2 3", square);
    assert_text_mesh("B.PLY",
                     "\xef\xbb\xbfPLY\r\nformat ascii 1.0\r\ncomment a\r\n\r\n" VERTICES(4)
                         FACES(2) "end_header\r\n0\t0 0 \r\n\r\n1,0 0 0\r\n1e0 +1 0\r\n0 1 0\r\n3 "
                                  "0 1 2\r\n3 0 2 3\r\n\r\n",
                     square);
    assert_text_mesh(
        "a.ply",
        TEXT "element face 1\nproperty uchar red\nproperty list int uint vertex_index\n"
             "property list uchar float texcoord\nelement vertex 3\nproperty double z\nproperty "
             "int16 y\n"
             "property float nx\nproperty float x\nelement edge 1\nproperty int a\nend_header\n"
             "9 3 2 1 0 2 .5 .5\n0 2 9 1\n0 4 9 3\n0 6 9 5\n7\n",
        "56 34 12");
    assert_text_mesh(
        "a.ply",
        TEXT VERTICES(4) "element tristrips 1\nproperty list int int vertex_indices\n" SQUARE
                         "8 0 1 3 2 -1 3 2 1\n",
        "00 10 01, 01 10 11, 01 11 10");
}

TEST(reads_binary_ply_in_either_order)
{
    static const char little[] =
        "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty short "
        "y\nproperty char z\n" FACES(1) "end_header\n"
                                        "\0\0\x80\x3f\x02\0\0"
                                        "\0\0\0\x40\xff\xff\0"
                                        "\0\0\0\0\x05\0\0"
                                        "\3\2\0\0\0\1\0\0\0\0\0\0\0";
    static const char big[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty float x\nproperty short "
        "y\nproperty char z\n" FACES(1) "end_header\n"
                                        "\x3f\x80\0\0\0\x02\0"
                                        "\x40\0\0\0\xff\xff\0"
                                        "\0\0\0\0\0\x05\0"
                                        "\3\0\0\0\2\0\0\0\1\0\0\0\0";
    files_write("little.ply", little, sizeof little - 1);
    files_write("big.ply", big, sizeof big - 1);
    assert_mesh("little.ply", "05 2-1 12");
    assert_mesh("big.ply", "05 2-1 12");
    for (size_t size = 0; size < sizeof big - 1; size++) {
        files_write("cut.ply", big, size);
        assert_false(mesh_load("cut.ply", &(host_array){0}));
        assert_bad_input("cut.ply");
    }
}

// A U, whose fan would cover its gap.
TEST(splits_a_concave_face_within_its_outline)
{
    files_write_text("u.ply",
                     TEXT VERTICES(8) FACES(1) "end_header\n0 0 0\n3 0 0\n3 3 0\n2 3 0\n2 1 0\n1 1 "
                                               "0\n1 3 0\n0 3 0\n8 0 1 2 3 4 5 6 7\n");
    host_array mesh;
    assert_true(mesh_load("u.ply", &mesh));
    double area = 0;
    for (size_t i = 0; i < mesh_count(&mesh); i++)
        area += norm(triangle_normal((const triangle *)mesh.data + i)) / 2;
    assert_int_equal(mesh_count(&mesh), 6);
    assert_float_equal(area, 7, 1e-6);
    array_free(&mesh);
}

TEST(keeps_the_order_and_places_of_other_formats)
{
    assert_text_mesh(
        "a.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\ng a\nusemtl red\nf 1 2 3\ng b\nusemtl blue\nf 1 1 "
        "2\nl 1 2\n"
        "g a\nusemtl red\nf 2 3 4\no c\nf 3 4 1\no d\nf 4 1 2\no c\nusemtl blue\nf 3 2 1\n",
        "00 10 11, 00 00 10, 10 11 01, 11 01 00, 01 00 10, 11 10 00");
    assert_text_mesh(
        "a.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0,\"scale\":[2,2,2],\"children\":[1]},{\"mesh\":0,\"translation\":[3,"
        "0,0]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36,"
        "\"uri\":"
        "\"data:application/"
        "octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}",
        "00 20 02, 60 80 62");
}

TEST(reads_obj_as_people_save_it)
{
    static const char *const texts[] = {
        "\xef\xbb\xbfv 0 0 0\r\n  v\t1 0 0\r\nv 1,0 1 0\r\nv 0 1 0\r\n\tF -4 -3 \\\r\n -2 -1",
        "# C:\\a\\\nv .0 0 0\nv 1 0 0 1 0 0 1\nv 1 1 0 # 2\nv 0 1 0\nv 9 9 9\nf 1/1 2//2 3/3/3 4 # "
        "5\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_text_mesh("a.obj", texts[i], "00 10 11, 00 11 01");
}

#define FACET                                                                                      \
    "FACET NORMAL 0 0 1\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 1 0 0\nVERTEX 0 1 "                      \
    "0\nENDLOOP\nENDFACET\n"

TEST(tells_binary_stl_from_text)
{
    assert_text_mesh("a.stl", "SOLID A\n" FACET "ENDSOLID A\n", "00 10 01");
    char binary[134] = "solid a";
    binary[80] = 1;
    memcpy(binary + 96, (float[]){0, 0, 0, 2, 0, 0, 0, 2, 0}, sizeof(triangle));
    files_write("a.stl", binary, sizeof binary);
    assert_mesh("a.stl", "00 20 02");
    files_write("a.stl", binary, sizeof binary - 9);
    assert_false(mesh_load("a.stl", &(host_array){0}));
    assert_bad_input("not as long as");
}

TEST(names_what_is_wrong_with_a_mesh)
{
    static const char *const cases[][3] = {
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1 4\n",
         "line 14, face 1 of 1: it names a vertex"},
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1 -1\n", "names a vertex"},
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1\n", "fewer values"},
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1 2 3\n", "more values"},
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1 x\n", "no number"},
        {"a.ply", TEXT VERTICES(4) FACES(1) SQUARE "3 0 1 2\n3 0 2 3\n",
         "more data than its header"},
        {"a.ply", TEXT VERTICES(999999999999999) FACES(1) SQUARE, "cut short"},
        {"a.ply", TEXT VERTICES(4) SQUARE, "has no triangles"},
        {"a.ply", TEXT VERTICES(4), "no end_header"},
        {"a.ply", TEXT "element vertex 1\nproperty float x\nend_header\n0\n", "lack x, y or z"},
        {"a.ply", TEXT "element vertex 1\nproperty real x\nend_header\n", "line 4: a property"},
        {"a.fbx", "something else", "give PLY, .obj"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "out of range"},
        {"a.obj", "v 0 0 0\nv 1 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\n", "line 2: a vertex needs"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 0 1 2\n", "line 4: a face's corner"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2", "line 5: a face needs three"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1e30 0 1\nf 1 2 3\nf 1 2 4\n",
         "triangle 1 of a.obj lies so far out"},
        {"a.stl", "solid a\n" FACET, "cut short"},
        {"a.stl", "", "a.stl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note_case("%s", cases[i][2]);
        files_write_text(cases[i][0], cases[i][1]);
        host_array mesh = {0};
        assert_false(mesh_load(cases[i][0], &mesh));
        assert_bad_input(cases[i][2]);
        array_free(&mesh);
    }
}

TEST(generates_as_many_triangles_as_are_asked_for)
{
    for (size_t count = 1; count < 100000; count = 3 * count + 1) {
        host_array mesh = blank_mesh(count + 1);
        const triangle *triangles = mesh.data;
        scene_generate(mesh.mapping, count, 0);
        assert_true(triangle_can_be_hit(&triangles[count - 1]));
        assert_memory_equal(&triangles[count], &(triangle){0}, sizeof(triangle));
        array_free(&mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        files_test(reads_text_ply_as_people_save_it),
        files_test(reads_binary_ply_in_either_order),
        files_test(splits_a_concave_face_within_its_outline),
        files_test(keeps_the_order_and_places_of_other_formats),
        files_test(reads_obj_as_people_save_it),
        files_test(tells_binary_stl_from_text),
        files_test(names_what_is_wrong_with_a_mesh),
        cmocka_unit_test(generates_as_many_triangles_as_are_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
