// The curve is two straight lines. The first lifts the highlights to a usual brightness. The second
// goes on to white, so that a lamp or a small bright object keeps some texture.
#include "depth/exposure.h"

#include "depth/picture.h"
#include "workloads/input.h"

#include <math.h>

// One pixel in fifty is above the highlights. More gain than this would only raise noise.
enum { ABOVE_HIGHLIGHTS = 50, USUAL_HIGHLIGHTS = 160, MOST_GAIN = 8, LEVELS = UINT16_MAX + 1 };

typedef struct {
    size_t counts[LEVELS], pixels; // by each pixel's brightest colour
    uint8_t curve[LEVELS];
} tones;

static unsigned level_at(const host_array *picture, size_t element)
{
    return picture->type == GPURUN_U16 ? ((const uint16_t *)picture->data)[element]
                                       : ((const uint8_t *)picture->data)[element];
}

static void count_levels(tones *self, const host_array *picture)
{
    unsigned channels = picture_channels(picture), colours = channels < 3 ? 1 : 3;
    for (size_t i = 0; i < picture->count; i += channels) {
        unsigned brightest = 0;
        for (unsigned channel = 0; channel < colours; channel++) {
            unsigned level = level_at(picture, i + channel);
            brightest = level > brightest ? level : brightest;
        }
        self->counts[brightest]++;
    }
    self->pixels += picture->count / channels;
}

// The least level that no more than `above` pixels exceed.
static unsigned level_below(const tones *self, size_t above)
{
    unsigned level = LEVELS - 1;
    for (size_t passed = self->counts[level]; level > 0 && passed <= above;)
        passed += self->counts[--level];
    return level;
}

// Returns false if the curve would leave eight bits as they are.
static bool draw_curve(tones *self, bool brighten)
{
    // Cameras put 10, 12 or 14 bits in a 16-bit file, so white is all the bits in use.
    unsigned white = UINT8_MAX;
    for (unsigned brightest = level_below(self, 0); white < brightest;)
        white = 2 * white + 1;
    double plain = (double)UINT8_MAX / white;
    double knee = fmax(1, level_below(self, self->pixels / ABOVE_HIGHLIGHTS));
    double gain = brighten ? fmax(plain, fmin(USUAL_HIGHLIGHTS / knee, MOST_GAIN)) : plain;
    for (unsigned level = 0; level <= white; level++) {
        double past_knee = level > knee ? (level - knee) / (white - knee) : 0;
        double lifted = gain * fmin(level, knee);
        self->curve[level] = (uint8_t)lround(lifted + past_knee * (UINT8_MAX - lifted));
    }
    return gain != 1;
}

static bool apply_curve(const tones *self, host_array *picture)
{
    host_array made;
    if (!array_allocate(GPURUN_U8, &picture->shape, &made))
        return false;
    for (size_t i = 0; i < picture->count; i++)
        ((uint8_t *)made.mapping)[i] = self->curve[level_at(picture, i)];
    array_free(picture);
    *picture = made;
    return true;
}

static bool adjust_type(host_array *pictures, unsigned count, gpurun_type type, bool brighten)
{
    host_array room;
    if (!array_allocate(GPURUN_U8, &(array_shape){1, {sizeof(tones)}}, &room))
        return false;
    tones *self = room.mapping;
    for (unsigned i = 0; i < count; i++)
        if (pictures[i].type == type)
            count_levels(self, &pictures[i]);
    bool needed = self->pixels > 0 && (draw_curve(self, brighten) || type == GPURUN_U16);
    bool done = true;
    for (unsigned i = 0; needed && done && i < count; i++)
        done = pictures[i].type != type || apply_curve(self, &pictures[i]);
    array_free(&room);
    return done;
}

bool exposure_adjust(host_array *pictures, unsigned count, bool brighten)
{
    return (!brighten || adjust_type(pictures, count, GPURUN_U8, true)) &&
           adjust_type(pictures, count, GPURUN_U16, brighten);
}
