// Calls the sampler in coin.hk, and prints the posterior mean.
//
//   braidc emit examples/coin.hk -F coin -o coin.c
//   cc -O2 examples/call_from_c.c coin.c -lm && ./a.out
#include <math.h>
#include <stdio.h>

double coin(int heads, int tails, double *log_bias);
void coin_seed(unsigned long long seed);

int main(void) {
  double total = 0, weighted = 0, log_bias;
  coin_seed(1);
  for (int draw = 0; draw < 1000000; draw++) {
    double weight = exp(coin(7, 3, &log_bias));
    total += weight;
    weighted += weight * exp(log_bias);
  }
  printf("%.2f\n", weighted / total);
  return 0;
}
