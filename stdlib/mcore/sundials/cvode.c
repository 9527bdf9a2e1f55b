#include "sundials.c"

typedef void cvode_rhs(double t, double *y, int64_t, double *slope, int64_t, void *context);

typedef struct {
  sundials_session base;
  cvode_rhs *rhs;
  void *rhs_context;
} cvode_session;

static inline int cvode_call_rhs(double t, N_Vector y, N_Vector slope, void *data) {
  cvode_session *session = data;
  session->rhs(t, SUNDIALS_DATA(y), SUNDIALS_DATA(slope), session->rhs_context);
  return 0;
}

// If CVODE refuses the tolerances, it says so again when it is asked to solve.
static inline cvode_session *cvode_open(bool is_stiff, double relative, double absolute, double t,
                                        int64_t order, double *y) {
  cvode_session *session = sundials_checked(calloc(1, sizeof *session));
  sundials_session *base = &session->base;
  sundials_open(base, order, y);
  base->memory = sundials_checked(CVodeCreate(is_stiff ? CV_BDF : CV_ADAMS, base->context));
#if SUNDIALS_VERSION_MAJOR < 7
  CVodeSetErrFile(base->memory, NULL);
#endif
  if (CVodeInit(base->memory, cvode_call_rhs, t, sundials_vector(base, 0, y)) != 0 ||
      CVodeSetLinearSolver(base->memory, base->linear_solver, base->matrix) != 0)
    sundials_checked(NULL);
  CVodeSStolerances(base->memory, relative, absolute);
  CVodeSetUserData(base->memory, session);
  CVodeSetMaxHnilWarns(base->memory, -1);
  return session;
}

static inline void cvode_close(cvode_session *session) {
  CVodeFree(&session->base.memory);
  sundials_close(&session->base);
  free(session);
}

static inline int cvode_solve(cvode_session *session, double *matrix, cvode_rhs *rhs, void *context,
                              double until, double *y, double *reached) {
  sundials_session *base = &session->base;
  sundials_begin(base, matrix);
  session->rhs = rhs;
  session->rhs_context = context;
  CVodeGetCurrentTime(base->memory, reached);
  return sundials_end(base,
                      CVode(base->memory, until, sundials_vector(base, 0, y), reached, CV_NORMAL));
}

static inline void cvode_set_stop_time(cvode_session *session, double t) {
  sundials_must_be_idle(&session->base);
  if (CVodeSetStopTime(session->base.memory, t) != 0) br_fail_external("that time has passed");
}
