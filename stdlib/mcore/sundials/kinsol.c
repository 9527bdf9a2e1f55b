#include "sundials.c"

typedef void kinsol_function(double *u, int64_t, double *values, int64_t, void *context);

typedef struct {
  sundials_session base;
  kinsol_function *function;
  void *function_context;
} kinsol_session;

static inline int kinsol_call(N_Vector u, N_Vector values, void *data) {
  kinsol_session *session = data;
  session->function(SUNDIALS_DATA(u), SUNDIALS_DATA(values), session->function_context);
  return 0;
}

static inline kinsol_session *kinsol_open(int64_t order, double *u) {
  kinsol_session *session = sundials_checked(calloc(1, sizeof *session));
  sundials_session *base = &session->base;
  sundials_open(base, order, u);
  base->memory = sundials_checked(KINCreate(base->context));
#if SUNDIALS_VERSION_MAJOR < 7
  KINSetErrFile(base->memory, NULL);
#endif
  if (KINInit(base->memory, kinsol_call, sundials_vector(base, 0, u)) != 0 ||
      KINSetLinearSolver(base->memory, base->linear_solver, base->matrix) != 0)
    sundials_checked(NULL);
  KINSetUserData(base->memory, session);
  return session;
}

static inline void kinsol_close(kinsol_session *session) {
  KINFree(&session->base.memory);
  sundials_close(&session->base);
  free(session);
}

static inline int kinsol_solve(kinsol_session *session, double *matrix, kinsol_function *function,
                               void *context, int64_t strategy, double *u, double *u_scale,
                               double *f_scale) {
  sundials_session *base = &session->base;
  sundials_begin(base, matrix);
  session->function = function;
  session->function_context = context;
  return sundials_end(base,
                      KINSol(base->memory, sundials_vector(base, 0, u), (int)strategy,
                             sundials_vector(base, 1, u_scale), sundials_vector(base, 2, f_scale)));
}
