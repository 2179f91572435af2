// Usage: time_library DATA.fbin K REPEATS IDS
// Prints the seconds of each call of the library, and writes the last one's ids as raw int64.
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>

#include "rankcover/rankcover.h"

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: time_library DATA.fbin K REPEATS IDS");
  std::ifstream file(argv[1], std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::array<std::uint32_t, 2> shape{};
  file.read(reinterpret_cast<char*>(shape.data()), sizeof shape);
  std::vector<float> values(std::size_t{shape[0]} * shape[1]);
  file.read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));

  for (int left = std::stoi(argv[3]); left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    const rankcover::Neighbors found =
        rankcover::graph(rankcover::dense(values, shape[1]), std::stoul(argv[2]));
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
    const auto ids = std::as_bytes(found.ids());
    if (left == 1)
      std::ofstream(argv[4], std::ios::binary)
          .write(reinterpret_cast<const char*>(ids.data()), std::ssize(ids));
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
