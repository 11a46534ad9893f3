// What the library concludes about cards that are not in this machine.
#include "support.h"

#include "runtime/vendor/vendor.h"

#include <stdio.h>

// "architecture/generation/lanes[/matrix][/rays]: paths"
static const char *summary(const device_record *device)
{
    static char text[256];
    const gpurun_device *about = &device->about;
    int used = snprintf(text, sizeof text, "%s/%s/%u%s%s:", about->architecture, about->generation,
                        about->lanes, about->matrix_cores ? "/matrix" : "",
                        about->ray_tracing_cores ? "/rays" : "");
    for (const char *const *path = about->paths; *path; path++)
        used += snprintf(text + used, sizeof text - used, " %s", *path);
    return text;
}

TEST(classifies_nvidia)
{
    static const struct {
        unsigned sm, local_kib;
        const char *name, *expected;
    } cards[] = {
        {52, 48, "GeForce GTX 980", "sm_52/Maxwell/32:"},
        {61, 48, "GeForce GTX 1080", "sm_61/Pascal/32: sm_60"},
        {70, 48, "Tesla V100", "sm_70/Volta/32/matrix: sm_60"},
        {75, 64, "Tesla T4", "sm_75/Turing/32/matrix/rays: sm_75 sm_60"},
        {75, 64, "GeForce GTX 1660", "sm_75/Turing/32: sm_75 sm_60"},
        {80, 163, "A100", "sm_80/Ampere/32/matrix: sm_80 sm_75 sm_60"},
        {86, 99, "GeForce RTX 3090", "sm_86/Ampere/32/matrix/rays: sm_80 sm_75 sm_60"},
        {89, 99, "GeForce RTX 4090", "sm_89/Ada/32/matrix/rays: sm_89 sm_80 sm_75 sm_60"},
        {90, 227, "H200", "sm_90/Hopper/32/matrix: sm_90 sm_89 sm_80 sm_75 sm_60"},
        {100, 227, "B200", "sm_100/Blackwell/32/matrix: sm_89 sm_80 sm_75 sm_60"},
        {120, 99, "GeForce RTX 5090", "sm_120/Blackwell/32/matrix/rays: sm_89 sm_80 sm_75 sm_60"},
        {150, 48, "from the future", "sm_150//32/matrix: sm_89 sm_80 sm_75 sm_60"},
    };
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        device_record device = {0};
        snprintf(device.about.name, sizeof device.about.name, "NVIDIA %s", cards[i].name);
        gpurun_nvidia_classify(&device, cards[i].sm);
        assert_string_equal(summary(&device), cards[i].expected);
        assert_in_range(device.large_local_bytes / 1024, cards[i].local_kib - 1,
                        cards[i].local_kib);
        assert_int_equal(device.groups_progress, cards[i].sm >= 60);
    }
}

TEST(classifies_amd)
{
    static const char *const cards[][2] = {
        {"Hawaii", "//0:"},
        {"gfx701", "gfx701/GCN 1 or 2/64:"},
        {"gfx803", "gfx803/GCN 3 or 4/64: gcn"},
        {"gfx906:sramecc+:xnack-", "gfx906/GCN 5/64: gcn"},
        {"gfx908", "gfx908/CDNA 1/64/matrix: cdna gcn"},
        {"gfx90a:xnack-", "gfx90a/CDNA 2/64/matrix: cdna gcn"},
        {"gfx90c", "gfx90c/GCN 5/64: gcn"},
        {"gfx942", "gfx942/CDNA 3/64/matrix: cdna gcn"},
        {"gfx950", "gfx950/CDNA 4/64/matrix: cdna gcn"},
        {"gfx1012:xnack-", "gfx1012/RDNA 1/32: rdna gcn"},
        {"gfx1030", "gfx1030/RDNA 2/32/rays: rdna gcn"},
        {"gfx1100", "gfx1100/RDNA 3/32/matrix/rays: rdna gcn"},
        {"gfx1151", "gfx1151/RDNA 3.5/32/matrix/rays: rdna gcn"},
        {"gfx1201", "gfx1201/RDNA 4/32/matrix/rays: rdna gcn"},
    };
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        device_record device = {.about.generation = ""};
        gpurun_amd_classify(&device, cards[i][0]);
        assert_string_equal(summary(&device), cards[i][1]);
        assert_int_equal(device.other_lanes, device.about.lanes == 32 ? 64 : 0);
    }
}

TEST(names_vendors)
{
    assert_string_equal(gpurun_vendor_name("NVIDIA Corporation"), "nvidia");
    assert_string_equal(gpurun_vendor_name("Advanced Micro Devices, Inc."), "amd");
    assert_string_equal(gpurun_vendor_name("AuthenticAMD"), "amd");
    assert_string_equal(gpurun_vendor_name("Intel(R) Corporation"), "intel");
    assert_string_equal(gpurun_vendor_name("ARM"), "other");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifies_nvidia),
        cmocka_unit_test(classifies_amd),
        cmocka_unit_test(names_vendors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
