// Usage: time_library DATA.fbin K IDS
// Prints the seconds of one call of the library, and writes its ids as raw int64.
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>

#include "rankcover/rankcover.h"

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: time_library DATA.fbin K IDS");
  std::ifstream file(argv[1], std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::array<std::uint32_t, 2> shape{};
  file.read(reinterpret_cast<char*>(shape.data()), sizeof shape);
  std::vector<float> values(std::size_t{shape[0]} * shape[1]);
  file.read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));

  const auto start = std::chrono::steady_clock::now();
  const rankcover::Neighbors found =
      rankcover::graph(rankcover::dense(values, shape[1]), std::stoul(argv[2]));
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
  const auto ids = std::as_bytes(found.ids());
  std::ofstream(argv[3], std::ios::binary).write(reinterpret_cast<const char*>(ids.data()), std::ssize(ids));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
