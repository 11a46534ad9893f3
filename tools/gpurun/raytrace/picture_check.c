// Checks a film: every pixel's hit, a sample of them against the CPU's search, and the occlusion.
#include "raytrace/tracing.h"
#include "workloads/input.h"

double picture_free_share(const picture *shot, const reference_tree *reference,
                          const gpurun_ray *ray, gpurun_hit hit, size_t count, uint64_t seed)
{
    size_t free = 0;
    for (size_t i = 0; i < count; i++) {
        gpurun_ray bounce =
            bounce_ray(reference->triangles, ray, hit, true, random_at(seed << 16, i));
        bounce.far = (float)shot->radius;
        free += reference_trace(reference, &bounce, true).triangle < 0;
    }
    return (double)free / (double)count;
}

// The CPU draws its own occlusion rays, so the two agree only in the mean. The difference at each
// pixel lies between -1 and 1, and Hoeffding's bound makes a false alarm rarer than one in 10^8.
static void compare_occlusion(job *work, double difference, size_t pixels)
{
    if (pixels > 0 && !(fabs(difference) <= sqrt(2 * 19.2 * (double)pixels)))
        job_mismatch(work, "the share of free occlusion rays is off by %.3g from the CPU's",
                     difference / (double)pixels);
}

void picture_check(job *work, const picture *shot, const reference_tree *reference)
{
    size_t pixels = picture_pixels(shot), spacing = pixels / CHECKED_RAYS + 1, lit = 0;
    double difference = 0;
    for (size_t i = 0; i < pixels && !work->mismatch[0]; i++) {
        const film_pixel *seen = (const film_pixel *)shot->film.data + i;
        gpurun_ray ray = picture_ray(shot, i);
        bool sampled = random_at(0, i) % spacing == 0;
        const char *fault = hit_fault(reference, &ray, seen->hit);
        if (!fault && sampled)
            fault = search_fault(reference, &ray, seen->hit, false);
        if (fault) {
            job_mismatch(work, "pixel %zu, %zu has t = %.9g and triangle %d, but %s",
                         i % shot->view.width, i / shot->view.width, seen->hit.t,
                         seen->hit.triangle, fault);
        } else if (sampled && shot->samples && seen->hit.triangle >= 0) {
            difference += seen->value - picture_free_share(shot, reference, &ray, seen->hit, 2, i);
            lit++;
        }
    }
    compare_occlusion(work, difference, lit);
}
