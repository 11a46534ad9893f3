// The probes. Each is a descriptor beside its host code, and a kernel in cl/probe.
#ifndef CLI_PROBE_CATALOGUE_H
#define CLI_PROBE_CATALOGUE_H

#include "command.h"
#include "probe/probe.h"
#include "probe/trial.h"

typedef struct {
    const char *name, *title;
    struct {
        const char *label, *unit, *scale;
    } x;
    struct {
        const char *label, *unit;
    } y;
    void (*measure)(laboratory *lab);
    // Writes the finding from the curves alone.
    void (*conclude)(laboratory *lab);
} probe;

// Ends with NULL.
extern const probe *const all_probes[];
// NULL, and a failure that lists the names, if there is no such probe.
const probe *probe_find(const char *name);

// The parts of a roofline.
void measure_memory_roof(laboratory *lab, roofline *peaks);
void measure_arithmetic_roof(laboratory *lab, roofline *peaks);
void measure_matrix_roof(laboratory *lab, roofline *peaks);

#endif
