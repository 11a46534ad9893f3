#include "commands/diagnosis.h"

#include "command.h"
#include "report/json.h"

#include <gpurun/device.h>

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_DIRECTORY "/etc/OpenCL/vendors"

typedef struct {
    const char *selector; // finds this driver's devices
    const char *title;
    const char *library;
    const char *pci_vendor;
    const char *node; // what a user must be able to open
    const char *package;
} driver;

static const driver drivers[] = {
    {"nvidia", "NVIDIA", "libnvidia-opencl.so.1", "0x10de", "/dev/nvidiactl",
     "NVIDIA's driver (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute-VERSION)"},
    {"amd", "AMD", "libamdocl64.so", "0x1002", "/dev/kfd",
     "ROCm's OpenCL runtime (rocm-opencl-icd) or Mesa's (mesa-opencl-icd)"},
    {"intel", "Intel", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "0x8086",
     "/dev/dri/renderD128", "intel-opencl-icd"},
    {"pocl", "PoCL", "libpocl.so.2", NULL, NULL, "pocl-opencl-icd"},
};

typedef struct {
    cJSON *findings;
    char problem[2 * PATH_MAX], fix[2 * PATH_MAX]; // of the finding being written
    const char *place;                             // where the loader looks for drivers
    char registered[8192];                         // the libraries named there
} inquiry;

#define PROBLEM(state, ...) snprintf((state)->problem, sizeof(state)->problem, __VA_ARGS__)
#define FIX(state, ...) snprintf((state)->fix, sizeof(state)->fix, __VA_ARGS__)

static void add_finding(inquiry *state)
{
    cJSON *finding = cJSON_CreateObject();
    cJSON_AddItemToObject(finding, "problem", json_text(state->problem));
    cJSON_AddItemToObject(finding, "fix", json_text(state->fix));
    cJSON_AddItemToArray(state->findings, finding);
}

// Empty if the file cannot be read.
static void read_first_line(const char *path, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, PATH_MAX, file))
        line[0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file)
        fclose(file);
}

// It stays loaded: drivers do not survive being unloaded.
static bool loads(const char *library)
{
    return library[0] && dlopen(library, RTLD_LAZY | RTLD_LOCAL);
}

static void note_registered(inquiry *state, const char *library)
{
    size_t used = strlen(state->registered);
    snprintf(state->registered + used, sizeof state->registered - used, "%s\n", library);
}

static void examine_registration(inquiry *state, const char *path)
{
    char library[PATH_MAX];
    read_first_line(path, library);
    if (loads(library)) {
        note_registered(state, library);
        return;
    }
    PROBLEM(state, "%s registers a driver that does not load: %s", path,
            library[0] ? dlerror() : "the file is empty or unreadable");
    FIX(state, "reinstall that driver, or remove %s", path);
    add_finding(state);
}

static void examine_registrations(inquiry *state)
{
    const char *chosen = getenv("OCL_ICD_VENDORS"), *named = getenv("OCL_ICD_FILENAMES");
    state->place = chosen && *chosen ? chosen : USUAL_DIRECTORY;
    if (named)
        note_registered(state, named);

    struct stat status; // the variable may also name a single file
    bool is_file = stat(state->place, &status) == 0 && S_ISREG(status.st_mode);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.icd", state->place);
    glob_t files;
    if (is_file && !strstr(state->place, ".icd"))
        note_registered(state, state->place);
    else if (is_file)
        examine_registration(state, state->place);
    if (glob(pattern, 0, NULL, &files) == 0)
        for (size_t i = 0; i < files.gl_pathc; i++)
            examine_registration(state, files.gl_pathv[i]);
    globfree(&files);

    if (state->registered[0] || gpurun_device_at(0))
        return;
    PROBLEM(state, "no OpenCL driver (ICD) is registered in %s", state->place);
    FIX(state, "%sinstall your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU",
        state->place == chosen ? "unset OCL_ICD_VENDORS, or " : "");
    add_finding(state);
}

static bool has_card(const driver *known)
{
    glob_t cards;
    bool found = false;
    if (glob("/sys/bus/pci/devices/*", 0, NULL, &cards) == 0) {
        for (size_t i = 0; known->pci_vendor && i < cards.gl_pathc && !found; i++) {
            char path[PATH_MAX], vendor[PATH_MAX], class[PATH_MAX];
            snprintf(path, sizeof path, "%s/vendor", cards.gl_pathv[i]);
            read_first_line(path, vendor);
            snprintf(path, sizeof path, "%s/class", cards.gl_pathv[i]);
            read_first_line(path, class);
            // Display controllers, and processing accelerators.
            found = strcmp(vendor, known->pci_vendor) == 0 &&
                    (strncmp(class, "0x03", 4) == 0 || strncmp(class, "0x12", 4) == 0);
        }
    }
    globfree(&cards);
    return found;
}

static bool is_registered(const inquiry *state, const driver *known)
{
    const char *slash = strrchr(known->library, '/'), *name = slash ? slash + 1 : known->library;
    return memmem(state->registered, strlen(state->registered), name, strcspn(name, ".")) != NULL;
}

static void examine_driver(inquiry *state, const driver *known)
{
    const gpurun_device *device;
    if (gpurun_device_select(known->selector, NULL, &device) == GPURUN_OK)
        return;
    bool registered = is_registered(state, known);
    if (!registered && loads(known->library)) {
        PROBLEM(state, "%s's driver %s is installed, but not registered in %s", known->title,
                known->library, state->place);
        FIX(state,
            "as root: mkdir -p " USUAL_DIRECTORY " && echo %s > " USUAL_DIRECTORY "/%s.icd%s",
            known->library, known->selector,
            strcmp(state->place, USUAL_DIRECTORY) ? "; and unset OCL_ICD_VENDORS" : "");
    } else if (!registered && has_card(known)) {
        PROBLEM(state, "there is a GPU from %s, but no OpenCL driver for it", known->title);
        FIX(state, "install %s", known->package);
    } else if (registered && known->node && access(known->node, R_OK | W_OK) != 0) {
        PROBLEM(state, "%s's driver offers no GPU, and %s cannot be opened: %s", known->title,
                known->node, strerror(errno));
        FIX(state, "load the kernel module and join the group that owns that file; in a container, "
                   "pass the GPU in");
    } else if (registered) {
        PROBLEM(state, "%s's driver is registered, but offers no device", known->title);
        FIX(state, "check that it supports this hardware, and that no variable hides the device "
                   "(CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, POCL_DEVICES)");
    } else {
        return;
    }
    add_finding(state);
}

void diagnose(cJSON *findings)
{
    inquiry state = {.findings = findings};
    examine_registrations(&state);
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        examine_driver(&state, &drivers[i]);

    const gpurun_device *gpu;
    if (!findings->child && gpurun_device_select("gpu", NULL, &gpu) != GPURUN_OK) {
        PROBLEM(&state, "no GPU from NVIDIA, AMD or Intel is on the PCI bus");
        FIX(&state, "none is needed to run on the CPU; in a virtual machine, pass a GPU through");
        add_finding(&state);
    }
}
