// Calls two libraries at once, from two threads, through every kind of function.
#include "model.h"
#include "shapes.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == FUTHARK_SUCCESS)

static void expect_error(struct futhark_context *ctx, const char *words) {
  char *error = futhark_context_get_error(ctx);
  assert(error && strstr(error, words) && !futhark_context_get_error(ctx));
  free(error);
}

static void arrays(struct futhark_context *ctx) {
  double numbers[] = {1, 2, 3, 4, 5, 6}, copy[6], one;
  struct futhark_f64_2d *given = futhark_new_f64_2d(ctx, numbers, 2, 3), *scaled;
  OK(futhark_entry_scaled(ctx, &scaled, 10, given));
  OK(futhark_free_f64_2d(ctx, given));
  OK(futhark_values_f64_2d(ctx, scaled, copy));
  OK(futhark_index_f64_2d(ctx, &one, scaled, 1, 0));
  assert(copy[5] == 60 && one == 40 && futhark_shape_f64_2d(ctx, scaled)[1] == 3);
  assert(futhark_index_f64_2d(ctx, &one, scaled, 2, 0) != 0);
  expect_error(ctx, "out of bounds");
  OK(futhark_free_f64_2d(ctx, scaled));
  assert(!futhark_new_f64_2d(ctx, numbers, -1, 3));
  expect_error(ctx, "negative");

  uint8_t bytes[] = {7, 8};
  struct futhark_u8_1d *raw = futhark_new_raw_u8_1d(ctx, bytes, 2), *zeroed;
  OK(futhark_entry_zeroedzq(ctx, &zeroed, raw));
  assert(memcmp(futhark_values_raw_u8_1d(ctx, zeroed), "\0\10", 2) == 0 && bytes[0] == 7);
  OK(futhark_free_u8_1d(ctx, raw) | futhark_free_u8_1d(ctx, zeroed));
}

static void failures(struct futhark_context *ctx) {
  int32_t result = -1;
  struct futhark_i32_1d *xs = futhark_new_i32_1d(ctx, (int32_t[]){4, 9, 2}, 3);
  assert(futhark_entry_at(ctx, &result, xs, 3) == FUTHARK_PROGRAM_ERROR && result == -1);
  expect_error(ctx, "Index [3] out of bounds");
  assert(futhark_entry_at(ctx, &result, NULL, 0) == FUTHARK_PROGRAM_ERROR);
  expect_error(ctx, "null");
  struct futhark_opaque_tup2_i32_i32 *pair;
  OK(futhark_entry_extremes(ctx, &pair, xs));
  OK(futhark_project_opaque_tup2_i32_i32_1(ctx, &result, pair));
  assert(result == 9);
  OK(futhark_free_opaque_tup2_i32_i32(ctx, pair) | futhark_free_i32_1d(ctx, xs));
}

static void records(struct futhark_context *ctx) {
  struct futhark_opaque_state *first, *second;
  struct futhark_f64_1d *xs = futhark_new_f64_1d(ctx, (double[]){1.5, 2.5}, 2), *totals;
  OK(futhark_new_opaque_state(ctx, &first, 6, xs));
  OK(futhark_entry_add(ctx, &second, first, xs));
  void *bytes = NULL;
  size_t size, size_alone;
  OK(futhark_store_opaque_state(ctx, second, NULL, &size_alone));
  OK(futhark_store_opaque_state(ctx, second, &bytes, &size));
  OK(futhark_free_opaque_state(ctx, second) | futhark_free_opaque_state(ctx, first));
  assert(size == size_alone && !futhark_restore_opaque_point(ctx, bytes));
  expect_error(ctx, "not those of a stored point");
  second = futhark_restore_opaque_state(ctx, bytes);
  free(bytes);
  int32_t count;
  double total;
  OK(futhark_project_opaque_state_count(ctx, &count, second));
  OK(futhark_project_opaque_state_totals(ctx, &totals, second));
  OK(futhark_free_opaque_state(ctx, second));
  OK(futhark_index_f64_1d(ctx, &total, totals, 1));
  assert(count == 7 && total == 5);
  OK(futhark_free_f64_1d(ctx, totals) | futhark_free_f64_1d(ctx, xs));
}

static void sums(struct futhark_context *ctx) {
  struct futhark_opaque_cloud *cloud;
  struct futhark_opaque_point *centre, *moved;
  OK(futhark_entry_diagonal(ctx, &cloud, 5));
  OK(futhark_index_opaque_cloud(ctx, &centre, cloud, 3));
  OK(futhark_set_opaque_cloud(ctx, cloud, centre, 0));
  struct futhark_f32_1d *ys;
  OK(futhark_project_opaque_cloud_y(ctx, &ys, cloud));
  OK(futhark_free_opaque_cloud(ctx, cloud));
  OK(futhark_zip_opaque_cloud(ctx, &cloud, ys, ys));
  OK(futhark_index_opaque_cloud(ctx, &moved, cloud, 0));
  float number;
  OK(futhark_project_opaque_point_x(ctx, &number, moved));
  assert(number == -3);
  OK(futhark_free_opaque_point(ctx, moved));
  OK(futhark_free_opaque_cloud(ctx, cloud) | futhark_free_f32_1d(ctx, ys));

  struct futhark_opaque_shape *shapes[2], *larger;
  struct futhark_opaque_arr1d_shape *before, *after;
  OK(futhark_new_opaque_shape_dot(ctx, &shapes[0]));
  OK(futhark_new_opaque_shape_circle(ctx, &shapes[1], centre, 0.5));
  OK(futhark_new_opaque_arr1d_shape(ctx, &before, shapes, 2));
  OK(futhark_entry_grown(ctx, &after, before));
  OK(futhark_index_opaque_arr1d_shape(ctx, &larger, after, 1));
  OK(futhark_entry_reach(ctx, &number, larger));
  assert(number == 4 && futhark_variant_opaque_shape(ctx, shapes[0]) == 1);
  OK(futhark_destruct_opaque_shape_circle(ctx, &moved, &number, larger));
  assert(number == 1 && futhark_destruct_opaque_shape_dot(ctx, larger) != 0);
  expect_error(ctx, "variant `circle`");
  OK(futhark_free_opaque_point(ctx, moved) | futhark_free_opaque_point(ctx, centre));
  OK(futhark_free_opaque_shape(ctx, shapes[0]) | futhark_free_opaque_shape(ctx, shapes[1]));
  OK(futhark_free_opaque_shape(ctx, larger));
  OK(futhark_free_opaque_arr1d_shape(ctx, before) | futhark_free_opaque_arr1d_shape(ctx, after));
}

static void draws(struct model_context *ctx, uint64_t seed) {
  enum { count = 1000 };
  struct model_opaque_tup2_arr1d_f64_arr1d_f64 *drawn;
  struct model_f64_1d *values, *weights;
  double total, weight;
  OK(model_entry_spread(ctx, &drawn, 5, seed, count));
  OK(model_project_opaque_tup2_arr1d_f64_arr1d_f64_0(ctx, &values, drawn));
  OK(model_project_opaque_tup2_arr1d_f64_arr1d_f64_1(ctx, &weights, drawn));
  OK(model_entry_total(ctx, &total, values) | model_index_f64_1d(ctx, &weight, weights, 9));
  assert(fabs(total / count - 5) < 7 * 2 / sqrt(count) && fabs(weight - log(0.5)) < 1e-12);
  OK(model_free_f64_1d(ctx, values) | model_free_f64_1d(ctx, weights));
  OK(model_free_opaque_tup2_arr1d_f64_arr1d_f64(ctx, drawn));
}

static int rounds;

// Both threads use one context of the model, and each its own of the shapes.
static void *work(void *model) {
  struct futhark_context_config *config = futhark_context_config_new();
  futhark_context_config_set_num_threads(config, 2);
  struct futhark_context *ctx = futhark_context_new(config);
  int64_t result;
  assert(futhark_entry_deep(ctx, &result, -1) == FUTHARK_PROGRAM_ERROR);
  expect_error(ctx, "nested too deeply");
  OK(futhark_entry_deep(ctx, &result, 3));
  assert(result == 26);
  for (int round = 0; round < rounds; round++) {
    arrays(ctx), failures(ctx), records(ctx), sums(ctx);
    draws(model, round);
  }
  futhark_context_free(ctx);
  futhark_context_config_free(config);
  return NULL;
}

int main(int argc, char **argv) {
  rounds = atoi(argv[argc - 1]);
  struct model_context_config *config = model_context_config_new();
  struct model_context *model = model_context_new(config);
  pthread_t other;
  pthread_create(&other, NULL, work, model);
  work(model);
  pthread_join(other, NULL);
  model_context_free(model);
  model_context_config_free(config);
  puts("done");
}
