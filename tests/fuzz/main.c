// GPURUN_FUZZ_TARGET chooses the target. It overwrites files in the current folder.
#include "fuzz.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const struct target {
    const char *name;
    bool (*run)(span input);
    bool is_json;
} targets[] = {
    {"npy", fuzz_npy, false},
    {"text", fuzz_text, false},
    {"pfm", fuzz_pfm, false},
    {"ply", fuzz_ply, false},
    {"obj", fuzz_obj, false},
    {"cameras", fuzz_cameras, false},
    {"job", fuzz_job, true},
    {"report", fuzz_report, true},
    {"includes", fuzz_includes, false},
    {"tuning", fuzz_tuning, true},
};

void broken(const char *condition)
{
    fprintf(stderr, "not true: %s\nlatest message: %s\n", condition, failure_message());
    abort();
}

const char *put_file(const char *name, span contents)
{
    int file = open(name, O_WRONLY | O_CREAT, 0600); // O_TRUNC would make ext4 write to the disk
    ssize_t size = (ssize_t)span_length(contents);
    require(file >= 0 && write(file, contents.begin, size) == size && ftruncate(file, size) == 0);
    close(file);
    return name;
}

span take_part(span *input)
{
    static const char mark[] = "\n====\n";
    const char *found = memmem(input->begin, span_length(*input), mark, strlen(mark));
    span part = {input->begin, found ? found : input->end};
    input->begin = part.end;
    span_take(input, mark);
    return part;
}

bool is_inside(const char *path)
{
    return path[0] != '/' && !strstr(path, "..");
}

static const struct target *chosen(void)
{
    const char *name = getenv("GPURUN_FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return &targets[i];
    broken("GPURUN_FUZZ_TARGET names a target");
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    size_t made = chosen()->is_json && seed % 8 ? mutate_json((char *)data, size, room, seed) : 0;
    return made ? made : LLVMFuzzerMutate(data, size, room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    failure_clear();
    if (chosen()->run((span){(const char *)data, (const char *)data + size}))
        require(failure_status() == EXIT_DONE);
    else
        require(failure_status() == EXIT_BAD_INPUT && failure_message()[0]);
    return 0;
}
