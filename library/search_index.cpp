// An index of a caller's rows.
#include <atomic>
#include <mutex>

#include "coordinator/collectives.h"
#include "coordinator/store/live_index.h"
#include "library/arguments.h"
#include "library/custom_metric.h"
#include "library/neighbors.h"
#include "src/core/error.h"

namespace rankcover {

class SearchIndex::State {
 public:
  State(std::unique_ptr<Team> team, const Rows& rows, const Options& options)
      : team_(std::move(team)),
        options_{options.distance, options.threads, options.poll},
        epsilon_(options.epsilon) {
    run([&](Transport& transport) {
      SearchRequest request;
      agree(transport, [&] {
        if (options.include_self)
          throw InputError("include_self is for graphs; a query always finds its equal");
        request = request_of(options, {});
        check_indexable(request);
      });
      check_same_call(transport, "build", request);
      index_.emplace(transport, adopt_rows(transport, rows, "data", options.distance), request);
    });
  }

  State(std::unique_ptr<Team> team, const std::filesystem::path& folder, LoadOptions options)
      : team_(std::move(team)), options_(std::move(options)) {
    run([&](Transport& transport) {
      SearchRequest request;
      agree(transport, [&] {
        if (options_.distance) use_distance(*options_.distance, request.metric);
      });
      check_same_call(transport, "load " + folder.string(), request);
      index_.emplace(transport, folder, request.metric);
    });
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  Neighbors query(const Rows& queries, Reach reach, Tolerance tolerance) {
    std::optional<Neighbors> found;
    run([&](Transport& transport) {
      const Options options{.recall = tolerance.recall,
                            .epsilon = tolerance.epsilon.value_or(tolerance.recall ? 0 : epsilon_)};
      const SearchRequest asked = request_of(options, reach);
      check_same_call(transport, "query", asked);
      LoadedData data = adopt_rows(transport, queries, "queries", options_.distance);
      NeighborsBuilder builder(transport, data, reach.k);
      const auto take = [&](const NeighborLists& lists) { builder.append(std::array{&lists}); };
      found = builder.finish(index_->answer(std::move(data), asked, take).recall);
    });
    return *found;
  }

  std::int64_t add(const Rows& rows) {
    Id first = 0;
    run([&](Transport& transport) {
      check_same_call(transport, "add");
      first = index_->add(adopt_rows(transport, rows, "data", options_.distance));
    });
    return static_cast<std::int64_t>(first);
  }

  void remove(std::span<const std::int64_t> ids) {
    run([&](Transport& transport) {
      check_same_call(transport, "remove");
      agree(transport, [&] {
        if (!ids.empty() && std::ranges::min(ids) < 0)
          throw InputError("id {} is negative; nothing was removed", std::ranges::min(ids));
      });
      index_->remove({ids.begin(), ids.end()});
    });
  }

  void save(const std::filesystem::path& folder) {
    run([&](Transport& transport) {
      check_same_call(transport, "save " + folder.string());
      if (options_.distance) check_copyable(*options_.distance, "be saved");
      index_->save(folder);
    });
  }

 private:
  void run(const std::function<void(Transport&)>& step) {
    const std::scoped_lock turn(mutex_);
    run_call(*team_, options_.threads, options_.poll, [&] { step(team_->transport()); });
    size_ = index_->rows();
  }

  std::unique_ptr<Team> team_;
  LoadOptions options_;
  double epsilon_ = 0;
  std::mutex mutex_;
  std::optional<LiveIndex> index_;
  std::atomic<std::size_t> size_ = 0;
};

SearchIndex team_build(std::unique_ptr<Team> team, const Rows& rows, const Options& options) {
  return SearchIndex(std::make_unique<SearchIndex::State>(std::move(team), rows, options));
}

SearchIndex team_load(std::unique_ptr<Team> team, const std::filesystem::path& folder,
                      const LoadOptions& options) {
  return SearchIndex(std::make_unique<SearchIndex::State>(std::move(team), folder, options));
}

SearchIndex::SearchIndex(const Rows& rows, const Options& options)
    : SearchIndex(team_build(make_team_of_one(), rows, options)) {}

SearchIndex SearchIndex::load(const std::filesystem::path& folder, const LoadOptions& options) {
  return team_load(make_team_of_one(), folder, options);
}

SearchIndex::SearchIndex(std::unique_ptr<State> state) : state_(std::move(state)) {}
SearchIndex::SearchIndex(SearchIndex&& other) noexcept = default;
SearchIndex& SearchIndex::operator=(SearchIndex&& other) noexcept = default;
SearchIndex::~SearchIndex() = default;

std::size_t SearchIndex::size() const { return state_->size(); }

Neighbors SearchIndex::query(const Rows& queries, std::size_t k, Tolerance tolerance) const {
  return state_->query(queries, {.k = k}, tolerance);
}

Neighbors SearchIndex::query_radius(const Rows& queries, double radius, Tolerance tolerance) const {
  return state_->query(queries, {.radius = radius}, tolerance);
}

std::int64_t SearchIndex::add(const Rows& rows) { return state_->add(rows); }
void SearchIndex::remove(std::span<const std::int64_t> ids) { state_->remove(ids); }
void SearchIndex::save(const std::filesystem::path& folder) const { state_->save(folder); }

}  // namespace rankcover
