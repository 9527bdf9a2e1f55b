#include <stdlib.h>
#include <string.h>

struct futhark_context_config {
  int threads;
};

struct futhark_context {
  br_context shared;
};

struct futhark_context_config *futhark_context_config_new(void) {
  return calloc(1, sizeof(struct futhark_context_config));
}

void futhark_context_config_free(struct futhark_context_config *cfg) {
  free(cfg);
}

void futhark_context_config_set_num_threads(struct futhark_context_config *cfg, int n) {
  cfg->threads = n;
}

void futhark_context_config_set_debugging(struct futhark_context_config *cfg, int flag) {
  (void)cfg, (void)flag;
}

void futhark_context_config_set_profiling(struct futhark_context_config *cfg, int flag) {
  (void)cfg, (void)flag;
}

void futhark_context_config_set_logging(struct futhark_context_config *cfg, int flag) {
  (void)cfg, (void)flag;
}

void futhark_context_config_set_cache_file(struct futhark_context_config *cfg, const char *path) {
  (void)cfg, (void)path;
}

int futhark_context_config_set_tuning_param(struct futhark_context_config *cfg, const char *name,
                                            size_t value) {
  (void)cfg, (void)name, (void)value;
  return 1;
}

int futhark_get_tuning_param_count(void) {
  return 0;
}

const char *futhark_get_tuning_param_name(int i) {
  (void)i;
  return NULL;
}

const char *futhark_get_tuning_param_class(int i) {
  (void)i;
  return NULL;
}

struct futhark_context *futhark_context_new(struct futhark_context_config *cfg) {
  struct futhark_context *ctx = calloc(1, sizeof *ctx);
  if (!ctx) return NULL;
  pthread_mutex_init(&ctx->shared.lock, NULL);
  ctx->shared.threads = cfg ? cfg->threads : 0;
  return ctx;
}

void futhark_context_free(struct futhark_context *ctx) {
  if (!ctx) return;
  pthread_mutex_destroy(&ctx->shared.lock);
  free(ctx->shared.error);
  free(ctx);
  free(br_take_kept_block());
}

int futhark_context_sync(struct futhark_context *ctx) {
  (void)ctx;
  return 0;
}

char *futhark_context_get_error(struct futhark_context *ctx) {
  pthread_mutex_lock(&ctx->shared.lock);
  char *error = ctx->shared.error;
  ctx->shared.error = NULL;
  pthread_mutex_unlock(&ctx->shared.lock);
  return error;
}

void futhark_context_set_logging_file(struct futhark_context *ctx, FILE *file) {
  (void)ctx, (void)file;
}

void futhark_context_pause_profiling(struct futhark_context *ctx) {
  (void)ctx;
}

void futhark_context_unpause_profiling(struct futhark_context *ctx) {
  (void)ctx;
}

char *futhark_context_report(struct futhark_context *ctx) {
  (void)ctx;
  return strdup(BR_EMPTY_REPORT);
}

int futhark_context_clear_caches(struct futhark_context *ctx) {
  (void)ctx;
  br_return_memory();
  return 0;
}
