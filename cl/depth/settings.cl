// The matcher's constants: one set for all pairs, and one for all calibrated views. Colours are in
// grey levels and distances in pixels. The CLI's check has its own copy of the matching cost.
#pragma once

#define PAIR_OR_VIEWS(pair, views) (RECTIFIED ? (pair) : (views))

// How fast a neighbour's weight falls with its colour's distance from the centre's.
#define MATCH_FALLOFF PAIR_OR_VIEWS(0.009f, 0.012f)
#define WIDE_FALLOFF PAIR_OR_VIEWS(0.033f, 0.012f)
#define VOTE_FALLOFF 0.006f

// A neighbour that a plane misses by more than this lies on another surface.
#define WIDE_CAP PAIR_OR_VIEWS(1.05f, 2.0f)
#define VOTE_CAP 1.8f

// Calibrated views.
#define NOISE 1.5f       // of a pixel
#define WORST_MATCH 0.6f // above this cost, a pixel gets no depth

// A pair's two sides agree on a pixel within this disparity.
#define AGREE_WITHIN 0.75f
// How fast the trust in a disparity falls with its cost.
#define DISTRUST PAIR_OR_VIEWS(0.83f, 1.5f)

// The largest changes of disparity and of slope in a pixel's two variations.
#define SMALL_STEP PAIR_OR_VIEWS(0.18f, 0.35f)
#define SMALL_TILT PAIR_OR_VIEWS(0.22f, 0.3f)
#define BIG_STEP 2.5f
#define BIG_TILT 2.5f
