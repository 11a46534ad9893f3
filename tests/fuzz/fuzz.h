// libFuzzer targets for the parsers, in one program that tools/check-fuzz builds and runs.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "command.h"
#include "formats/span.h"

// Each hands the input to a parser, as files in the current folder. False if it was refused.
bool fuzz_npy(span input);
bool fuzz_text(span input);
bool fuzz_pfm(span input);
bool fuzz_ply(span input);
bool fuzz_obj(span input);
bool fuzz_cameras(span input);
bool fuzz_job(span input);
bool fuzz_report(span input);
bool fuzz_includes(span input);
bool fuzz_tuning(span input);

// Writes a file, and returns its name.
const char *put_file(const char *name, span contents);
// An input that stands for several files has a line "====" between them.
span take_part(span *input);
// An input may name other files, but must reach none outside the current folder.
bool is_inside(const char *path);

// Changes one value of a JSON text in place. The new size, or 0 if that did not work.
size_t mutate_json(char *text, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// Makes a broken promise a finding.
#define require(condition) ((condition) ? (void)0 : broken(#condition))
_Noreturn void broken(const char *condition);

#endif
