// What is compared between images: four bytes for each pixel, read between pixels, eight places at
// a time. With TEXTURES the sampler interpolates. Coordinates put a pixel's centre at 0.5.
#pragma once
#include "depth/level.cl"

// Each from 0 to 1. Calibrated views use only the grey.
typedef struct {
    float8 grey, across, down, spot;
} features8;

#if TEXTURES

#define FEATURES read_only image2d_array_t features
#define NEW_FEATURES write_only image2d_array_t features

constant sampler_t BILINEAR =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

INLINE void store_features(NEW_FEATURES, level at, pixel p, uchar4 value)
{
    write_imagef(features, (int4)(p.x, p.y, p.side, 0), convert_float4(value) * (1.0f / 255));
}

INLINE float4 read_between(FEATURES, float x, float y, int layer)
{
    return read_imagef(features, BILINEAR, (float4)(x, y, layer, 0));
}

INLINE float4 features_of(FEATURES, level at, int x, int y, int layer)
{
    return read_between(features, x + 0.5f, y + 0.5f, layer);
}

INLINE features8 features_at(FEATURES, level at, float8 x, float8 y, int layer)
{
#define READ(lane) read_between(features, x.lane, y.lane, layer)
    float16 low = (float16)(READ(s0), READ(s1), READ(s2), READ(s3));
    float16 high = (float16)(READ(s4), READ(s5), READ(s6), READ(s7));
#undef READ
    return (features8){(float8)(low.s048c, high.s048c), (float8)(low.s159d, high.s159d),
                       (float8)(low.s26ae, high.s26ae), (float8)(low.s37bf, high.s37bf)};
}

INLINE features8 features_in_row(FEATURES, level at, float8 x, int y, int layer)
{
    return features_at(features, at, x, y + 0.5f, layer);
}

INLINE float8 grey_at(FEATURES, level at, float8 x, float8 y, int layer)
{
    return features_at(features, at, x, y, layer).grey;
}

#else

// A word for each pixel, and one to spare at the end.
#define FEATURES const global uint *features
#define NEW_FEATURES global uint *features

INLINE void store_features(NEW_FEATURES, level at, pixel p, uchar4 value)
{
    int index = index_of(at, p.x, p.y, p.side);
    features[index] = value.x | value.y << 8 | value.z << 16 | (uint)value.w << 24;
    if (index + 1 == index_of(at, 0, 0, at.layers))
        features[index + 1] = 0;
}

INLINE float4 features_of(FEATURES, level at, int x, int y, int layer)
{
    uint4 word = features[nearest_index(at, x, y, layer)];
    return convert_float4(as_int4(word >> (uint4)(0, 8, 16, 24) & 255)) * (1.0f / 255);
}

INLINE uint8 gather(const global uint *words, int8 at)
{
    return (uint8)(words[at.s0], words[at.s1], words[at.s2], words[at.s3], words[at.s4],
                   words[at.s5], words[at.s6], words[at.s7]);
}

INLINE float8 byte_of(uint8 words, uint byte)
{
    return convert_float8(as_int8(words >> 8 * byte & 255));
}

INLINE float8 blend(float8 from, float8 to, float8 share)
{
    return from + (to - from) * share;
}

// The pixel at or before a coordinate, and how far past it that lies. NaN becomes 0.
INLINE int8 split(float8 place, int size, private float8 *share)
{
    place = lesser(greater(place - 0.5f, 0.0f), size - 1);
    int8 whole = convert_int8(place);
    *share = place - convert_float8(whole);
    return whole;
}

INLINE features8 features_in_row(FEATURES, level at, float8 x, int y, int layer)
{
    const global uint *row = features + nearest_index(at, 0, y, layer);
    float8 share;
    int8 column = split(x, at.pitch, &share);
    uint8 left = gather(row, column), right = gather(row + 1, column);
#define BLEND(byte) blend(byte_of(left, byte), byte_of(right, byte), share) * (1.0f / 255)
    return (features8){BLEND(0), BLEND(1), BLEND(2), BLEND(3)};
#undef BLEND
}

INLINE float8 grey_at(FEATURES, level at, float8 x, float8 y, int layer)
{
    float8 right, down;
    int8 place = split(y, at.rows, &down) * at.pitch + split(x, at.pitch, &right);
    uint8 block = gather(features + index_of(at, 0, 0, layer), place);
    return blend(blend(byte_of(block, 0), byte_of(block, 1), right),
                 blend(byte_of(block, 2), byte_of(block, 3), right), down) *
           (1.0f / 255);
}

#endif
