/* One matrix product in two loop orders, 2 n^3 FLOP each, and a sweep through main memory.
 *
 *   roofline count --flags="-O3 -march=native" -- examples/matmul.c 500
 */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline)) /* so that each is counted by itself */
enum { LONG = 8 * 1024 * 1024, SWEEPS = 12 };

/* The inner loop is one long sum down a column, which cannot be vectorised without reordering. */
APART void by_columns(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

/* The inner loop runs along a row. */
APART void by_rows(int n, const double *a, const double *b, double *restrict c) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

APART void daxpy(double a, const double *x, double *restrict y) {
    for (int i = 0; i < LONG; i++) y[i] += a * x[i];
}

static double *filled(size_t count, double value) {
    double *numbers = malloc(count * sizeof *numbers);
    if (!numbers) exit(1);
    for (size_t at = 0; at < count; at++) numbers[at] = value;
    return numbers;
}

int main(int count, char **words) {
    int n = count > 1 ? atoi(words[1]) : 500;
    if (n < 1 || n > 20000) {
        fprintf(stderr, "Give a side from 1 to 20000\n");
        return 2;
    }
    double *a = filled(n * n, 1), *b = filled(n * n, 2), *c = filled(n * n, 0);
    double *x = filled(LONG, 1), *y = filled(LONG, 2);
    by_columns(n, a, b, c);
    by_rows(n, a, b, c);
    for (int sweep = 0; sweep < SWEEPS; sweep++) daxpy(3, x, y);
    printf("%g %g\n", c[0], y[0]);
    return 0;
}
