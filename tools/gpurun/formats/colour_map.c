#include "formats/colour_map.h"

#include <math.h>

// A spiral in luma and chroma: the luma rises in a straight line while the hue makes most of a
// turn, and the chroma shrinks towards both ends, where the RGB cube is narrow.
void colour_map(double share, uint8_t rgb[3])
{
    share = fmin(fmax(share, 0), 1);
    double luma = 0.06 + 0.89 * share;
    double hue = 3.3 * share - 0.1, chroma = 0.10 + 0.88 * share * (1 - share);
    double blue = luma + 1.772 * chroma * cos(hue), red = luma + 1.402 * chroma * sin(hue);
    double channels[3] = {red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue};
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)lround(255 * fmin(fmax(channels[i], 0), 1));
}
