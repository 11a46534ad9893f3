#include "raytrace/ray_header.h"

#include "command.h"

#include <fnmatch.h>
#include <string.h>

// Labels that tell where their column belongs. Bit i stands for column i.
static const struct {
    const char *pattern;
    unsigned columns;
} known[] = {
    {"?(t|t_)@(near|min)", 0100},
    {"?(t|t_)@(far|max)", 0200},
    {"@(o|org|orig|origin|pos|position)?([ ._])[xyz]", 0007},
    {"@(d|dir|direction)?([ ._])[xyz]", 0070},
    {"?(?|*[ ._]|org|orig|origin|dir|direction)x?([0-9])", 0011},
    {"?(?|*[ ._]|org|orig|origin|dir|direction)y?([0-9])", 0022},
    {"?(?|*[ ._]|org|orig|origin|dir|direction)z?([0-9])", 0044},
};

bool ray_header_check(const char *path, const host_array *rays)
{
    char labels[sizeof rays->text_header], *rest = memcpy(labels, rays->text_header, sizeof labels);
    for (unsigned column = 0; rest && column < rays->text_columns; column++) {
        const char *label = strsep(&rest, ",");
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (!(known[i].columns >> column & 1) &&
                fnmatch(known[i].pattern, label, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
                return fail_input("%s has '%s' in column %u; put the columns in the order ox, oy, "
                                  "oz, dx, dy, dz, and then any near and far",
                                  path, label, column + 1);
    }
    return true;
}
