// Usage: graph_on_part VALUES COLUMNS K METRIC INDEX
// All ranks but the first, in reverse order, find the graph of raw float32 VALUES. Each writes its raw
// results to ids.RANK and distances.RANK.
#include <fstream>
#include <iostream>

#include "rankcover/mpi.h"

namespace {

void write_raw(const std::string& name, std::span<const std::byte> bytes) {
  std::ofstream(name, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

void find_graph(MPI_Comm part, std::span<char*> arguments) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(part, &rank);
  MPI_Comm_size(part, &size);
  std::vector<float> values(std::filesystem::file_size(arguments[0]) / sizeof(float));
  std::ifstream(arguments[0], std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
  const std::size_t columns = std::stoul(arguments[1]);
  const auto start = [&](std::size_t of) { return values.size() / columns * of / size * columns; };
  const auto own = std::span(values).subspan(start(rank), start(rank + 1) - start(rank));
  const rankcover::Neighbors found =
      rankcover::mpi::graph(part, rankcover::dense(own, columns), std::stoul(arguments[2]),
                            {.metric = arguments[3], .index = arguments[4]});
  write_raw("ids." + std::to_string(rank), std::as_bytes(found.ids()));
  write_raw("distances." + std::to_string(rank), std::as_bytes(found.distances()));
}

}  // namespace

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &part);
  if (rank != 0) find_graph(part, {argv + 1, argv + argc});
  MPI_Finalize();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
