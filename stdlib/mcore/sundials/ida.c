#include "sundials.c"

// Of the residuals and of the roots.
typedef void ida_function(double t, double *y, int64_t, double *slope, int64_t, double *values,
                          int64_t, void *context);

typedef void ida_jacobian(double t, double weight, double *y, int64_t, double *slope, int64_t,
                          double *residuals, int64_t, void *context);

typedef struct {
  sundials_session base;
  int root_count;
  ida_function *residuals, *roots;
  ida_jacobian *jacobian;
  void *residuals_context, *roots_context, *jacobian_context;
} ida_session;

static inline int ida_call_residuals(double t, N_Vector y, N_Vector slope, N_Vector values,
                                     void *data) {
  ida_session *session = data;
  session->residuals(t, SUNDIALS_DATA(y), SUNDIALS_DATA(slope), SUNDIALS_DATA(values),
                     session->residuals_context);
  return 0;
}

static inline int ida_call_roots(double t, N_Vector y, N_Vector slope, double *values, void *data) {
  ida_session *session = data;
  session->roots(t, SUNDIALS_DATA(y), SUNDIALS_DATA(slope), values, session->root_count,
                 session->roots_context);
  return 0;
}

// The matrix is the session's own, which the callback has as a tensor already.
static inline int ida_call_jacobian(double t, double weight, N_Vector y, N_Vector slope,
                                    N_Vector residuals, SUNMatrix matrix, void *data,
                                    N_Vector work1, N_Vector work2, N_Vector work3) {
  ida_session *session = data;
  session->jacobian(t, weight, SUNDIALS_DATA(y), SUNDIALS_DATA(slope), SUNDIALS_DATA(residuals),
                    session->jacobian_context);
  return 0;
}

static inline void ida_restart(ida_session *session, int64_t root_count, double t, double *y,
                               double *slope) {
  sundials_session *base = &session->base;
  sundials_must_be_idle(base);
  if (root_count < 0 || root_count > INT32_MAX) br_fail_external("that is no number of roots");
  session->root_count = (int)root_count;
  N_Vector start = sundials_vector(base, 0, y), start_slope = sundials_vector(base, 1, slope);
  if (IDAReInit(base->memory, t, start, start_slope) != 0 ||
      IDARootInit(base->memory, session->root_count, root_count ? ida_call_roots : NULL) != 0)
    sundials_checked(NULL);
}

// If IDA refuses the tolerances, it says so again when it is asked to solve.
static inline ida_session *ida_open(double relative, double absolute, bool has_jacobian,
                                    int64_t order, double *kinds) {
  ida_session *session = sundials_checked(calloc(1, sizeof *session));
  sundials_session *base = &session->base;
  sundials_open(base, order, kinds);
  base->memory = sundials_checked(IDACreate(base->context));
#if SUNDIALS_VERSION_MAJOR < 7
  IDASetErrFile(base->memory, NULL);
#endif
  N_Vector example = sundials_vector(base, 0, kinds);
  if (IDAInit(base->memory, ida_call_residuals, 0, example, example) != 0 ||
      IDASetLinearSolver(base->memory, base->linear_solver, base->matrix) != 0 ||
      IDASetId(base->memory, example) != 0)
    sundials_checked(NULL);
  IDASStolerances(base->memory, relative, absolute);
  IDASetUserData(base->memory, session);
  if (has_jacobian) IDASetJacFn(base->memory, ida_call_jacobian);
  return session;
}

static inline void ida_close(ida_session *session) {
  IDAFree(&session->base.memory);
  sundials_close(&session->base);
  free(session);
}

// Advances to `until`, or else makes the initial values consistent for going there.
static inline int ida_run(ida_session *session, double *matrix, ida_function *residuals,
                          void *residuals_context, ida_function *roots, void *roots_context,
                          ida_jacobian *jacobian, void *jacobian_context, bool advances,
                          double until, double *y, double *slope, double *reached) {
  sundials_session *base = &session->base;
  sundials_begin(base, matrix);
  session->residuals = residuals;
  session->residuals_context = residuals_context;
  session->roots = roots;
  session->roots_context = roots_context;
  session->jacobian = jacobian;
  session->jacobian_context = jacobian_context;
  N_Vector state = sundials_vector(base, 0, y), state_slope = sundials_vector(base, 1, slope);
  IDAGetCurrentTime(base->memory, reached);
  int flag = advances ? IDASolve(base->memory, until, reached, state, state_slope, IDA_NORMAL)
                      : IDACalcIC(base->memory, IDA_YA_YDP_INIT, until);
  if (!advances && flag == IDA_SUCCESS) flag = IDAGetConsistentIC(base->memory, state, state_slope);
  return sundials_end(base, flag);
}

static inline void ida_set_stop_time(ida_session *session, double t) {
  sundials_must_be_idle(&session->base);
  if (IDASetStopTime(session->base.memory, t) != 0) br_fail_external("that time has passed");
}
