/* A threshold filter whose speed may depend on the picture, after the case in Fursin's Collective
 * Mind. By day about half the pixels pass, at random, so a branch on them is hard to predict. By
 * night almost none does.
 *
 *   roofline tune examples/threshold.c --args=day --args=night --flags=-O3 --flags=-Os \
 *       --flags="-O3 -funroll-all-loops" --flags="-O3 -fno-if-conversion" --flags="-O3 -fopenmp"
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 1536, PIXELS = SIDE * SIDE, LEVEL = 100, PASSES = 50 };

/* Noise around a brightness that rises down the picture, from a fixed seed. */
static void draw(int32_t *picture, int day) {
    uint32_t state = 1;
    for (int at = 0; at < PIXELS; at++) {
        state = state * 1664525u + 1013904223u;
        int noise = (int)(state >> 25) - 64, slope = at / SIDE * 32 / SIDE;
        int star = !day && (state >> 8 & 1023) == 0;
        picture[at] = star ? 255 : day ? 84 + slope + noise : slope + noise / 2;
    }
}

__attribute__((noinline)) static void threshold(const int32_t *in, int32_t *out) {
#pragma omp parallel for
    for (int at = 0; at < PIXELS; at++) {
        if (abs(in[at]) > LEVEL)
            out[at] = 255;
        else
            out[at] = 0;
    }
}

int main(int count, char **words) {
    if (count != 2 || (strcmp(words[1], "day") && strcmp(words[1], "night"))) {
        fprintf(stderr, "Give one argument: day or night\n");
        return 2;
    }
    int32_t *in = malloc(PIXELS * sizeof *in), *out = malloc(PIXELS * sizeof *out);
    if (!in || !out) return 1;
    draw(in, !strcmp(words[1], "day"));
    long passed = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        threshold(in, out);
        passed += out[pass] != 0; /* Every pass is used, so none can be left out. */
    }
    for (int at = 0; at < PIXELS; at++) passed += out[at] != 0;
    printf("%ld\n", passed);
    return 0;
}
