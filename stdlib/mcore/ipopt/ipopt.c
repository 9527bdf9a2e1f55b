#if defined(IPOPT_VERSION_MAJOR) && 100 * IPOPT_VERSION_MAJOR + IPOPT_VERSION_MINOR >= 314
typedef bool ipopt_bool;
#else
typedef int ipopt_bool;
#endif

typedef struct {
  // Null if Ipopt has refused the problem.
  IpoptProblem problem;
  bool has_bad_option, is_busy;
} ipopt_session;

typedef double ipopt_objective(double *x, int64_t, void *context);
typedef void ipopt_filler(double *x, int64_t, double *values, int64_t, void *context);
typedef void ipopt_hessian(double weight, double *x, int64_t, double *multipliers, int64_t,
                           double *values, int64_t, void *context);

// The callbacks of one solution. A structure has the row and the column of each entry.
typedef struct {
  ipopt_objective *objective;
  ipopt_filler *gradient, *constraints, *jacobian;
  ipopt_hessian *hessian;
  void *objective_context, *gradient_context, *constraints_context, *jacobian_context,
      *hessian_context;
  int64_t *jacobian_structure, *hessian_structure;
} ipopt_callbacks;

static inline ipopt_bool ipopt_call_objective(int n, double *x, ipopt_bool is_new, double *value,
                                              void *data) {
  ipopt_callbacks *own = data;
  *value = own->objective(x, n, own->objective_context);
  return true;
}

static inline ipopt_bool ipopt_call_gradient(int n, double *x, ipopt_bool is_new, double *values,
                                             void *data) {
  ipopt_callbacks *own = data;
  own->gradient(x, n, values, n, own->gradient_context);
  return true;
}

static inline ipopt_bool ipopt_call_constraints(int n, double *x, ipopt_bool is_new, int m,
                                                double *values, void *data) {
  ipopt_callbacks *own = data;
  own->constraints(x, n, values, m, own->constraints_context);
  return true;
}

static inline ipopt_bool ipopt_give_structure(const int64_t *structure, int count, int *rows,
                                              int *columns) {
  for (int64_t at = 0; at < count; at++) {
    rows[at] = (int)structure[2 * at];
    columns[at] = (int)structure[2 * at + 1];
  }
  return true;
}

// Without `values`, Ipopt asks for the structure. So it does for the Hessian.
static inline ipopt_bool ipopt_call_jacobian(int n, double *x, ipopt_bool is_new, int m, int count,
                                             int *rows, int *columns, double *values, void *data) {
  ipopt_callbacks *own = data;
  if (!values) return ipopt_give_structure(own->jacobian_structure, count, rows, columns);
  own->jacobian(x, n, values, count, own->jacobian_context);
  return true;
}

static inline ipopt_bool ipopt_call_hessian(int n, double *x, ipopt_bool is_new, double weight,
                                            int m, double *multipliers, ipopt_bool are_new,
                                            int count, int *rows, int *columns, double *values,
                                            void *data) {
  ipopt_callbacks *own = data;
  if (!values) return ipopt_give_structure(own->hessian_structure, count, rows, columns);
  own->hessian(weight, x, n, multipliers, m, values, count, own->hessian_context);
  return true;
}

static inline ipopt_session *ipopt_open(int64_t n, double *lower, double *upper, int64_t m,
                                        double *least, double *most, int64_t jacobian_count,
                                        int64_t hessian_count) {
  if ((n | m | jacobian_count | hessian_count) > INT32_MAX) br_fail_external("it is too large");
  ipopt_session *session = calloc(1, sizeof *session);
  if (!session) br_fail_external("there is no memory left");
  session->problem = CreateIpoptProblem(
      (int)n, lower, upper, (int)m, m ? least : NULL, m ? most : NULL, (int)jacobian_count,
      (int)hessian_count, 0, ipopt_call_objective, ipopt_call_constraints, ipopt_call_gradient,
      ipopt_call_jacobian, ipopt_call_hessian);
  return session;
}

static inline void ipopt_close(ipopt_session *session) {
  if (session->problem) FreeIpoptProblem(session->problem);
  free(session);
}

static inline void ipopt_set_text(ipopt_session *session, char *key, char *value) {
  session->has_bad_option |= session->problem && !AddIpoptStrOption(session->problem, key, value);
}

static inline void ipopt_set_float(ipopt_session *session, char *key, double value) {
  session->has_bad_option |= session->problem && !AddIpoptNumOption(session->problem, key, value);
}

static inline void ipopt_set_int(ipopt_session *session, char *key, int64_t value) {
  session->has_bad_option |=
      session->problem && (value != (int)value || !AddIpoptIntOption(session->problem, key, value));
}

static inline int ipopt_solve(ipopt_session *session, ipopt_objective *objective, void *context1,
                              ipopt_filler *gradient, void *context2, ipopt_filler *constraints,
                              void *context3, ipopt_filler *jacobian, void *context4,
                              ipopt_hessian *hessian, void *context5, int64_t *jacobian_structure,
                              int64_t *hessian_structure, double *x, double *value) {
  ipopt_callbacks own = {objective, gradient, constraints,        jacobian,
                         hessian,   context1, context2,           context3,
                         context4,  context5, jacobian_structure, hessian_structure};
  *value = __builtin_nan("");
  if (session->is_busy) br_fail_external("a callback cannot solve the problem that calls it");
  if (!session->problem) return Invalid_Problem_Definition;
  if (session->has_bad_option) return Invalid_Option;
  session->is_busy = true;
  int status = IpoptSolve(session->problem, x, NULL, value, NULL, NULL, NULL, &own);
  session->is_busy = false;
  return status;
}
