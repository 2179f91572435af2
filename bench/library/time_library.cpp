// Usage: time_library DATA.fbin FOLDER K METRIC [QUERIES.fbin]
// Calls the library as the peers are run: from a file to FOLDER/graph.ibin, with the times as JSON.
#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <utility>

#include "rankcover/rankcover.h"

namespace {

using Shape = std::array<std::uint32_t, 2>;

class Matrix {
 public:
  explicit Matrix(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.read(reinterpret_cast<char*>(shape_.data()), sizeof shape_);
    values_.resize(std::size_t{shape_[0]} * shape_[1]);
    file.read(reinterpret_cast<char*>(values_.data()), std::ssize(std::as_bytes(std::span(values_))));
  }

  [[nodiscard]] rankcover::Rows rows() const { return rankcover::dense(values_, shape_[1]); }

 private:
  Shape shape_{};
  std::vector<float> values_;
};

template <class Narrow, class Wide>
void write_narrowed(std::ofstream& file, std::span<const Wide> values) {
  std::array<Narrow, 1 << 15> piece;
  for (std::size_t count = 0; !values.empty(); values = values.subspan(count)) {
    count = std::min(values.size(), piece.size());
    std::ranges::transform(values.first(count), piece.begin(),
                           [](Wide value) { return static_cast<Narrow>(value); });
    file.write(reinterpret_cast<const char*>(piece.data()),
               static_cast<std::streamsize>(count * sizeof(Narrow)));
  }
}

void write_graph(const std::string& path, const rankcover::Neighbors& found, std::uint32_t k) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  const Shape shape{static_cast<std::uint32_t>(found.ids().size() / k), k};
  file.write(reinterpret_cast<const char*>(shape.data()), sizeof shape);
  write_narrowed<std::int32_t>(file, found.ids());
  write_narrowed<float>(file, found.distances());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6)
    throw std::runtime_error("usage: time_library DATA.fbin FOLDER K METRIC [QUERIES.fbin]");
  const auto k = static_cast<std::uint32_t>(std::stoul(argv[3]));
  const rankcover::Options options{.metric = argv[4]};
  std::cout << "ready\n" << std::flush;
  auto lap = [last = std::chrono::steady_clock::now()]() mutable {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(last, now)).count();
  };
  const Matrix data(argv[1]);
  const auto queries = argc == 6 ? std::optional<Matrix>(argv[5]) : std::nullopt;
  std::cout << R"({"read": )" << lap();
  const rankcover::Neighbors found =
      queries ? rankcover::SearchIndex(data.rows(), options).query(queries->rows(), k)
              : rankcover::graph(data.rows(), k, options);
  std::cout << R"(, "search": )" << lap();
  write_graph(std::string(argv[2]) + "/graph.ibin", found, k);
  std::cout << R"(, "write": )" << lap() << "}\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
