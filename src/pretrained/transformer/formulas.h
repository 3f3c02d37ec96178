/* What is done to one number at a time. */
#ifndef HLD_PRETRAINED_TRANSFORMER_FORMULAS_H
#define HLD_PRETRAINED_TRANSFORMER_FORMULAS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "pretrained/dense/lanes.h"

/* For x <= 0, to 3e-6 of itself: a power of two, times Taylor's series for what is left. It stops
 * falling at 4e-18, since products of smaller numbers are slow on many processors. */
INLINE float exp_negative(float x)
{
    x = x < -40.0f ? -40.0f : x;
    float shifted = x * (float)M_LOG2E + 0x1.8p23f, power;
    float r = x - (shifted - 0x1.8p23f) * (float)M_LN2;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r / 120)))));
}

INLINE float logistic(float x)
{
    float small = exp_negative(-fabsf(x));
    return (x < 0 ? small : 1) / (1 + small);
}

#define PHI_LIMIT 4.75f

/* The normal distribution function: 1/2 + x * P(2 x^2 / limit^2 - 1) within the limit, by least
 * squares, and level beyond. */
INLINE float phi(float x)
{
    const float p[] = {0.00170907087f, -0.00408454984f, 0.00415776717f, -0.00659582205f,
                       0.0139896637f,  -0.0219895132f,  0.0302465782f,  -0.0404960401f,
                       0.0532491803f,  -0.0736714974f,  0.148748115f};
    x = x < -PHI_LIMIT ? -PHI_LIMIT : x;
    x = x > PHI_LIMIT ? PHI_LIMIT : x;
    float t = x * x * (2 / (PHI_LIMIT * PHI_LIMIT)) - 1, sum = p[0];
#pragma GCC unroll 16
    for (size_t power = 1; power < sizeof p / sizeof *p; power++)
        sum = sum * t + p[power];
    return x * sum + 0.5f;
}

typedef enum {
    GELU,
    GELU_TANH /* GPT-2's approximation. */
} activation;

/* To within 2e-5. */
INLINE float gelu(float x)
{
    return (x < -PHI_LIMIT ? -PHI_LIMIT : x) * phi(x);
}

INLINE float gelu_slope(float x)
{
    return phi(x) + x * exp_negative(-x * x / 2) * (float)(M_2_SQRTPI * M_SQRT1_2 / 2);
}

INLINE float gelu_tanh(float x)
{
    return x * logistic((float)(M_2_SQRTPI * M_SQRT2) * (x + 0.044715f * x * x * x));
}

/* Which numbers are dropped follows from the key and their places, so no mask is stored. A zeroed
 * one drops none. */
typedef struct {
    uint32_t key;
    float rate;
} dropout;

INLINE uint32_t scramble(uint32_t key, uint32_t place)
{
    uint32_t bits = place * 0x9E3779B1u ^ key;
    bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
    return (bits ^ bits >> 13) * 0xC2B2AE35u;
}

/* 0, or what makes up for the numbers dropped. */
INLINE float dropout_factor(dropout drop, uint32_t place)
{
    int32_t draw = (int32_t)(scramble(drop.key, place) >> 8);
    return draw < (int32_t)(drop.rate * 0x1p24f) ? 0 : 1 / (1 - drop.rate);
}

/* For one query of one head. */
INLINE dropout dropout_for_row(dropout drop, size_t row, size_t head, size_t n_heads)
{
    drop.key = scramble(drop.key, (uint32_t)(row * n_heads + head));
    return drop;
}

/* DeBERTa's score is a sum of three products. */
INLINE float attention_scale(size_t head_width, bool with_distances)
{
    return 1 / sqrtf((float)(head_width * (with_distances ? 3 : 1)));
}

#define ADAM_BETA_1 0.9
#define ADAM_BETA_2 0.999

typedef struct {
    float gradient_scale;
    float keep;         /* 1 less the learning rate times the weight decay. */
    float step_size;    /* The learning rate over the first moment's bias correction. */
    float second_scale; /* 1 over the second's. */
} adamw_step;

/* Loshchilov and Hutter's, as PyTorch has it. state: [4][n] */
INLINE void adamw_update(float *state, size_t n, size_t i, adamw_step step)
{
    float gradient = state[n + i] * step.gradient_scale;
    float first = state[2 * n + i], second = state[3 * n + i];
    first += (float)(1 - ADAM_BETA_1) * (gradient - first);
    second += (float)(1 - ADAM_BETA_2) * (gradient * gradient - second);
    state[i] =
        state[i] * step.keep - step.step_size * first / (sqrtf(second * step.second_scale) + 1e-8f);
    state[n + i] = 0;
    /* A row that is never used again would decay into the slow numbers near zero. */
    state[2 * n + i] = fabsf(first) < 1e-30f ? 0 : first;
    state[3 * n + i] = second;
}

#endif
