// What the solvers' sessions share. Their vectors and their matrix have no memory of their own:
// each call points them at its tensors.
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

_Static_assert(sizeof(sunrealtype) == sizeof(double), "Sundials must be built for doubles");

#define SUNDIALS_DATA(vector) N_VGetArrayPointer(vector), N_VGetLength(vector)

typedef struct {
  SUNContext context;
  void *memory;
  N_Vector vectors[3];
  SUNMatrix matrix;
  double *own_matrix_data;
  SUNLinearSolver linear_solver;
  bool is_busy;
} sundials_session;

static inline void *sundials_checked(void *allocated) {
  if (!allocated) br_fail_external("Sundials has no memory left");
  return allocated;
}

static inline N_Vector sundials_vector(sundials_session *session, int number, double *data) {
  N_VSetArrayPointer(data, session->vectors[number]);
  return session->vectors[number];
}

static inline void sundials_open(sundials_session *session, int64_t order, double *example) {
  if (SUNContext_Create(0, &session->context) != 0) sundials_checked(NULL);
#if SUNDIALS_VERSION_MAJOR >= 7
  // A failure is given as a value, and not printed.
  SUNContext_ClearErrHandlers(session->context);
#endif
  for (int number = 0; number < 3; number++)
    session->vectors[number] = sundials_checked(N_VNewEmpty_Serial(order, session->context));
  session->matrix = sundials_checked(SUNDenseMatrix(order, order, session->context));
  session->own_matrix_data = SM_DATA_D(session->matrix);
  session->linear_solver = sundials_checked(
      SUNLinSol_Dense(sundials_vector(session, 0, example), session->matrix, session->context));
}

// Sundials is not reentrant.
static inline void sundials_must_be_idle(sundials_session *session) {
  if (session->is_busy) br_fail_external("a callback cannot use the session that calls it");
}

static inline void sundials_begin(sundials_session *session, double *matrix) {
  sundials_must_be_idle(session);
  session->is_busy = true;
  SM_DATA_D(session->matrix) = matrix;
  for (sunindextype column = 0; column < SM_COLUMNS_D(session->matrix); column++)
    SM_COLS_D(session->matrix)[column] = matrix + column * SM_ROWS_D(session->matrix);
}

static inline int sundials_end(sundials_session *session, int flag) {
  session->is_busy = false;
  return flag;
}

static inline void sundials_close(sundials_session *session) {
  SUNLinSolFree(session->linear_solver);
  SM_DATA_D(session->matrix) = session->own_matrix_data;
  SUNMatDestroy(session->matrix);
  for (int number = 0; number < 3; number++)
    N_VDestroy(session->vectors[number]);
  SUNContext_Free(&session->context);
}
