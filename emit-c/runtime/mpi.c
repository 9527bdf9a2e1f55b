// MPI's default error handler ends every rank, so no result needs a check. Its counts are ints.
#include <mpi.h>
#define BR_LONGEST_MPI_MESSAGE ((size_t)1 << 30)

static void br_mpi_send(const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at += BR_LONGEST_MPI_MESSAGE)
    MPI_Send((const char *)bytes + at, br_min_int(size - at, BR_LONGEST_MPI_MESSAGE), MPI_BYTE, 0,
             0, MPI_COMM_WORLD);
}

static void br_mpi_receive(int rank, void *bytes, size_t size) {
  for (size_t at = 0; at < size; at += BR_LONGEST_MPI_MESSAGE)
    MPI_Recv((char *)bytes + at, br_min_int(size - at, BR_LONGEST_MPI_MESSAGE), MPI_BYTE, rank, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void br_mpi_broadcast(void *bytes, size_t size) {
  MPI_Bcast(bytes, size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void br_mpi_disband(void) {
  MPI_Finalize();
}

// Only the main thread calls MPI, and only between rounds.
static void br_start_mpi(void) {
  int provided, rank, size;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  br_join_team(
      (br_team){rank, size, br_mpi_send, br_mpi_receive, br_mpi_broadcast, br_mpi_disband});
}
