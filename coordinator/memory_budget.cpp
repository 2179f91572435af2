#include "coordinator/memory_budget.h"

#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "coordinator/collectives.h"
#include "coordinator/graph_search.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

constexpr double kMebibyte = 1 << 20;
// The rest is for what malloc holds back, and for whoever counts megabytes in thousands.
constexpr double kUsableShare = 0.9;
constexpr double kMargin = 1.06;
// For each value in an index: as float32 tiles, which are a fifth padding, or as 8-bit rows and tiles.
constexpr double kFloatBytes = 4.9;
constexpr double kCodeBytes = 2.3;
// Wider rows than this usually get 8-bit sketches.
constexpr double kWideColumns = 64;
// Each pass searches thinner packets, so a job that needs more than this is better refused.
constexpr double kMostPasses = 48;
// A written edge is collected, sent, received, put in order and encoded.
constexpr double kBytesPerBatchEdge = 128;
constexpr double kLeastBatchEdges = 4096;
// Of the room for answers, what the least pass gets: the rest is for letters, packets and batches.
constexpr double kLeastAnswerShare = 0.25;

std::uint64_t read_status(std::string_view key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10;
}

// What is on its way in packets and letters, if a pass is large enough to fill them.
double bytes_in_transit(double threads, bool alone, double row_bytes, double list_length) {
  const double list_bytes = sizeof(Neighbor) * list_length;
  const double block =
      std::max(kMebibyte, ConvoyRoute::kPackets * kLanes * threads * (row_bytes + list_bytes));
  return threads * kLanes * 4 * list_bytes + (alone ? 0 : 24 * block);
}

double least_answer_bytes(double neighbors, double list_length, double in_transit) {
  const double pass = sizeof(Neighbor) * std::max(list_length, neighbors / kMostPasses);
  return 1.15 * std::min(pass / kLeastAnswerShare, pass + in_transit);
}

}  // namespace

std::string spell_size(double bytes) {
  std::size_t power = 1;
  for (bytes /= 1024; bytes >= 1024 && power < 5; ++power) bytes /= 1024;
  const double digits = bytes < 100 ? 10 : 1;
  return fmt::format("{:g}{}", std::ceil(bytes * digits) / digits, " KMGTP"[power]);
}

// getrusage() would also count the parent's memory from before the exec.
std::uint64_t resident_bytes() { return read_status("VmRSS:"); }
std::uint64_t peak_resident_bytes() { return read_status("VmHWM:"); }

MemoryBudget::MemoryBudget(Transport& transport, const GraphRequest& request)
    : transport_(transport), request_(request), budget_(static_cast<double>(request.memory_bytes)) {
  const std::array<std::uint64_t, 3> own{request.memory_bytes, limited() ? resident_bytes() : 0,
                                         thread_count()};
  for (const auto& [budget, resident, threads] : gather_all(transport, own)) {
    budget_ = std::min(budget_, static_cast<double>(budget));
    start_ = std::max(start_, static_cast<double>(resident));
    threads_ = std::max(threads_, static_cast<double>(threads));
  }
}

// A tree adds its rows' order and its boxes.
double MemoryBudget::index_bytes_per_row(const DataSize& data) const {
  if (!is_dense(data.kind)) return 2 * data.row_bytes + 120;
  const auto columns = static_cast<double>(data.columns);
  const MetricOptions& metric = request_.search.metric;
  const std::string& name = metric.spec.name();
  if (name == "hamming" || name == "jaccard") return (metric.packed ? 2 : 0.25) * columns + 120;
  const bool can_code =
      metric.box.empty() && (name == "euclidean" || name == "cosine" || name == "angle" || name == "dot");
  const bool whole_numbers =
      data.kind == Kind::kBytes && columns > 4 && name == "euclidean" && metric.weights.empty();
  const bool likely = request_.search.index.name() != "scan" && (whole_numbers || columns > kWideColumns);
  const bool coded = can_code && request_.search.index.flag("sketch").value_or(likely);
  const double axes = std::min<double>(columns, Chart::kMostAxes);
  return std::max(4 * axes, coded ? kCodeBytes * columns + 24 : kFloatBytes * columns) + 12 + 1.5 * axes;
}

// All that searching and writing take but the answers.
double MemoryBudget::bookkeeping_bytes(double points, double list_length) const {
  const double shortlists = kLanes * 8 * (4 * std::min(list_length, points) + 4200);
  const bool saving = !request_.checkpoint.folder.empty();
  return points * (saving ? 64 : 18) + (saving ? 12 * kMebibyte : 0) +
         threads_ * (3 * kMebibyte + shortlists + kLeastBatchEdges * kBytesPerBatchEdge) +
         static_cast<double>(joining_bytes(request_.output));
}

double MemoryBudget::least_needed(const DataSize& data, double rows_each, bool alone) const {
  const double held = rows_each * (data.row_bytes + sizeof(Id));
  const double moving = alone ? 0 : 2.1 * held + 12 * rows_each;
  const auto length = static_cast<double>(request_.search.k.value_or(0) + 1);
  // Whether `auto` approximates shows only once the shards stand.
  const bool automatic = request_.search.index.name() == kAutoIndex;
  const double per_row =
      index_bytes_per_row(data) +
      (automatic ? 0 : search_bytes_per_row(request_.search, data.row_bytes, data.columns));
  const double searching = held + rows_each * per_row + bookkeeping_bytes(rows_each, length) +
                           least_answer_bytes(rows_each * length, length,
                                              bytes_in_transit(threads_, alone, data.row_bytes, length));
  // Samples, principal axes, and MPI's buffers for the ranks on this host.
  const double planning = (alone ? 4 : 12) * kMebibyte +
                          4 * std::min(std::min(data.rows, 2048.0) * data.row_bytes, 256 * kMebibyte);
  return (start_ + planning + std::max(moving, searching)) / kUsableShare;
}

// Choosing an index may build a second one beside the first. That is too rare to refuse a job for, but what a
// refusal recommends must allow for it.
double MemoryBudget::most_needed(const DataSize& data, std::size_t ranks) const {
  // A shard may come out a little larger than the mean.
  const double rows_each = kMargin * data.rows / static_cast<double>(ranks);
  const bool may_compare = is_dense(data.kind) && data.columns > 4 && !request_.search.index.flag("sketch");
  const auto columns = static_cast<double>(data.columns);
  const double other = data.kind != Kind::kBytes && columns > kWideColumns ? kFloatBytes : kCodeBytes;
  const double second_index = may_compare ? other * columns + 48 : 0;
  return least_needed(data, rows_each, ranks == 1) + rows_each * second_index / kUsableShare;
}

void MemoryBudget::check(const DataSize& data, double needed) const {
  if (needed <= budget_) return;
  const double foreseen = most_needed(data, transport_.size());
  const double enough = std::max(kMargin * needed, foreseen);
  std::string remedy;
  for (std::size_t ranks = transport_.size() + 1; remedy.empty() && ranks < 1 << 20;
       ranks += 1 + ranks / 16) {
    if (kMargin * enough / foreseen * most_needed(data, ranks) <= budget_)
      remedy = fmt::format(", or use {} ranks with {} each", ranks, spell_size(budget_));
  }
  throw InputError(
      "not enough memory: {} needs about {} {}, but the budget is {}; allow that much with --memory{}",
      request_.input.name(), spell_size(enough),
      transport_.size() == 1 ? "on 1 rank" : fmt::format("on each of {} ranks", transport_.size()),
      spell_size(budget_), remedy);
}

void MemoryBudget::check_files(RowForm form) const {
  constexpr double kMostGrowth = 8;  // A digit and a comma may become a float64, which is then copied.
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    double file_bytes = 0;
    for (const std::filesystem::path& file : request_.input.files) {
      std::error_code not_a_file;
      file_bytes += static_cast<double>(std::filesystem::file_size(file, not_a_file));
      if (not_a_file) return;
    }
    const auto ranks = static_cast<double>(transport_.size());
    if (file_bytes < 2 * kMebibyte || start_ + kMostGrowth * file_bytes / ranks < budget_) return;
    const std::unique_ptr<Reader> reader = open_input(request_.input, form);
    if (!reader->splits()) return;
    const double parts = std::floor(file_bytes / kMebibyte);
    const Points first = reader->read_part(0, static_cast<std::size_t>(parts));
    if (first.size() == 0) return;
    const auto rows = static_cast<double>(first.size());
    const DataSize data{rows * parts, static_cast<double>(first.bytes().size()) / rows, first.kind(),
                        first.columns()};
    check(data, least_needed(data, data.rows / ranks, ranks == 1));
  });
}

void MemoryBudget::check_rows(const OwnedRows& rows, std::uint64_t total_rows) {
  double bytes = 0;
  for (const std::size_t some : gather_all(transport_, rows.points.bytes().size()))
    bytes += static_cast<double>(some);
  const auto count = static_cast<double>(total_rows);
  data_ = {count, bytes / count, rows.points.kind(), rows.points.columns()};
  const auto ranks = static_cast<double>(transport_.size());
  agree(transport_, [&] { check(data_, least_needed(data_, count / ranks, ranks == 1)); });
}

double MemoryBudget::peak_bytes() const { return limited() ? static_cast<double>(peak_resident_bytes()) : 0; }

double MemoryBudget::spare_factor() const {
  const double fixed = least_needed(data_, 0, false);
  return (budget_ - fixed) /
         (least_needed(data_, data_.rows / static_cast<double>(transport_.size()), false) - fixed);
}

SearchRoom MemoryBudget::room_beside(const Shard& shard, double longest_list, double own_neighbors) const {
  const bool alone = transport_.size() == 1;
  const auto points = static_cast<double>(shard.points().size());
  // Other indexes have all their memory by now.
  const double to_come = shard.index_name() == "descent"
                             ? search_bytes_per_row(request_.search, data_.row_bytes, data_.columns)
                             : 0;
  const double fixed = static_cast<double>(limited() ? resident_bytes() : 0) +
                       bookkeeping_bytes(points, longest_list) + points * to_come;
  const double in_transit = bytes_in_transit(threads_, alone, data_.row_bytes, longest_list);
  // A radius graph's passes are cut as small as need be, since it has no other way to fit.
  const double least =
      least_answer_bytes(request_.search.k ? own_neighbors : 0, 2 * longest_list, in_transit);
  const double needed = most_over_ranks(transport_, std::max(peak_bytes(), (fixed + least) / kUsableShare));
  agree(transport_, [&] { check(data_, needed); });

  const double room = kUsableShare * budget_ - fixed;
  // In sorted data one rank may hold all the rows that the ranks write in a round.
  const bool ample = room > 8 * sizeof(Neighbor) * own_neighbors;
  const double batch_cost =
      threads_ * (kBytesPerBatchEdge + (ample ? 0 : 32 * static_cast<double>(transport_.size())));
  const double batch_edges = std::clamp(room / 8 / batch_cost, kLeastBatchEdges, 0x1p21);
  const double for_answers = room * 7 / 8;
  const double answer_bytes = std::max(kLeastAnswerShare * for_answers, for_answers - in_transit);
  // A radius graph's lists are only estimated, and they move as they grow.
  const double growth = alone ? 2 : 3;
  const double each = sizeof(Neighbor) * (request_.search.k ? 1.0 : growth);
  const double shortlists =
      shard.chosen().pairs_once ? points * (80 * std::max(16.0, longest_list) + 1400) : 0;
  const bool pairs_once = shortlists + each * own_neighbors < answer_bytes;
  const double usual = shortlists != 0 && pairs_once ? shortlists / 2 + in_transit
                                                     : std::min(in_transit / 4, 3 * each * own_neighbors);
  return {.neighbors = answer_bytes / each,
          .pairs_once = on_all_ranks(transport_, pairs_once),
          .batch_edges = transport_.least(static_cast<std::size_t>(batch_edges)),
          .fixed_bytes = fixed + usual,
          .bytes_per_neighbor = each};
}

}  // namespace rankcover
