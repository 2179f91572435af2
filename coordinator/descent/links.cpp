#include "coordinator/descent/links.h"

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/distance/kernels/selection.h"

namespace rankcover {
namespace {

struct LinkSource {
  float key;
  Row number;
  auto operator<=>(const LinkSource&) const = default;
};

struct RemoteLink {
  Row target;
  LinkSource source;
};

bool holds(std::span<const Row> numbers, Row wanted) {
  Row matches = 0;
  for (const Row number : numbers) matches += number == wanted ? 1 : 0;
  return matches != 0;
}

// Leaves this rank's points as its rows, and makes a list of the others.
void keep_own(const Draft& draft, Buffer<Row>& numbers, RowLists& others) {
  std::size_t foreign = others.items.size();
  others.items.resize(foreign + numbers.size());
  std::size_t own = 0;
  for (const Row number : numbers) {
    numbers[own] = number - draft.first();
    others.items[foreign] = number;
    own += draft.owns(number) ? 1 : 0;
    foreign += draft.owns(number) ? 0 : 1;
  }
  numbers.resize(own);
  others.items.resize(foreign);
  others.close();
}

// For each of this rank's points, the points that have it among their first few candidates.
Lists<LinkSource> reverse_edges(const Draft& draft, std::size_t degree) {
  const auto for_each_edge = [&](const auto& take) {
    for (Row point = 0; point < draft.size(); ++point) {
      const std::span<const Row> numbers = draft.lists.rows(point);
      const std::span<const float> keys = draft.lists.keys(point);
      for (std::size_t i = 0; i < std::min(numbers.size(), degree + 1); ++i) {
        if (numbers[i] != draft.first() + point) take(numbers[i], LinkSource{keys[i], draft.first() + point});
      }
    }
  };
  std::vector<std::vector<RemoteLink>> foreign(draft.transport().size());
  if (foreign.size() > 1) {
    for_each_edge([&](Row number, LinkSource source) {
      if (draft.owns(number)) return;
      const auto [rank, row] = draft.locate(number);
      foreign[rank].push_back({row, source});
    });
    foreign = trade(draft.transport(), std::move(foreign));
  }
  return Lists<LinkSource>::collect(draft.size(), [&](const auto& put) {
    for_each_edge([&](Row number, LinkSource source) {
      if (draft.owns(number)) put(number - draft.first(), source);
    });
    for (const std::vector<RemoteLink>& edges : foreign) {
      for (const RemoteLink& edge : edges) put(edge.target, edge.source);
    }
  });
}

}  // namespace

void Links::renew(Draft& draft, std::size_t degree) {
  draft.widen(degree + 1);
  const Lists<LinkSource> sources = reverse_edges(draft, degree);
  const bool symmetric = draft.shard().setting().metric.symmetric();
  table_.stride = round_up(2 * degree + 3, 4);
  table_.cells.resize(draft.size() * table_.stride);
  parallel_ranges(draft.size(), 512, [&](std::size_t begin, std::size_t end) {
    Buffer<float> keys;
    Buffer<Row> others;
    Buffer<Row> numbers;
    for (std::size_t point = begin; point < end; ++point) {
      // Only sources that the list lacks are news.
      const std::span<const Row> listed = draft.lists.rows(point);
      const std::span<const Row> nearest = listed.first(std::min(listed.size(), degree + 1));
      keys.resize(sources[point].size() + 2 * kVector);
      others.resize(keys.size());
      std::size_t count = 0;
      for (const auto [key, number] : sources[point]) {
        keys[count] = key;
        others[count] = number;
        count += holds(nearest, number) ? 0 : 1;
      }
      numbers.assign(nearest.begin(), nearest.end());
      std::erase(numbers, static_cast<Row>(draft.first() + point));
      if (count > degree) sort_shortlist(keys.data(), others.data(), count);
      numbers.insert(numbers.end(), others.data(), others.data() + std::min(count, degree));
      set_links(point, numbers);
      if (symmetric) draft.lists.offer(point, {keys.data(), count}, others.data());
      draft.lists.settle(point);
    }
  });
  draft.work.cycles += 30 * static_cast<double>(draft.size() * degree);
}

void Links::set_links(std::size_t point, Buffer<Row>& numbers) {
  const std::span<const Row> old = followed_.cells.empty() ? std::span<const Row>() : followed_.all(point);
  Row* cells = &table_.cells[point * table_.stride];
  std::size_t fresh = 0;
  std::size_t first_old = numbers.size();
  for (const Row number : numbers) cells[2 + (holds(old, number) ? --first_old : fresh++)] = number;
  cells[0] = static_cast<Row>(numbers.size());
  cells[1] = static_cast<Row>(fresh);
}

Links::Foreign Links::fetch_foreign(const Draft& draft, std::span<const Row> points) const {
  Foreign foreign{{}, {table_.stride, {}}};
  Transport& transport = draft.transport();
  if (transport.size() == 1) return foreign;
  for (const Row point : points)
    std::ranges::copy_if(table_.all(point), std::back_inserter(foreign.numbers),
                         [&](Row number) { return !draft.owns(number); });
  drop_most_repeats(foreign.numbers);
  std::ranges::sort(foreign.numbers);
  std::vector<Buffer<Row>> letters(transport.size());
  for (const Row number : foreign.numbers) {
    const auto [rank, row] = draft.locate(number);
    letters[rank].push_back(row);
  }
  letters = trade(transport, std::move(letters));
  for (Buffer<Row>& letter : letters) {
    for (const Row row : std::exchange(letter, {}))
      letter.insert(letter.end(), &table_.cells[row * table_.stride],
                    &table_.cells[row * table_.stride] + table_.stride);
  }
  for (const Buffer<Row>& cells : trade(transport, std::move(letters)))
    foreign.table.cells.insert(foreign.table.cells.end(), cells.begin(), cells.end());
  return foreign;
}

void Links::gather_candidates(const Draft& draft, const Foreign& foreign, Row point,
                              Buffer<Row>& numbers) const {
  const std::span<const Row> links = table_.all(point);
  for (const Row link : links) {
    if (!draft.owns(link)) continue;
    for (std::size_t cell = 0; cell < table_.stride; cell += kVector)
      fetch_early(&table_.cells[(link - draft.first()) * table_.stride + cell]);
  }
  numbers.assign(draft.lists.rows(point).begin(), draft.lists.rows(point).end());
  const std::size_t known = numbers.size();
  numbers.resize(known + links.size() * table_.stride);
  Row* next = numbers.data() + known;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const bool own = draft.owns(links[i]);
    const Table& table = own ? table_ : foreign.table;
    const std::size_t place =
        own ? links[i] - draft.first()
            : static_cast<std::size_t>(std::ranges::lower_bound(foreign.numbers, links[i]) -
                                       foreign.numbers.begin());
    next =
        std::ranges::copy(i < table_.fresh(point).size() ? table.all(place) : table.fresh(place), next).out;
  }
  numbers.resize(static_cast<std::size_t>(next - numbers.data()));
  drop_most_repeats(numbers, known);
}

void Links::follow(Draft& draft, std::size_t degree) {
  renew(draft, degree);
  constexpr std::size_t kRun = 256;
  const Draft::Serve compare = [&](const QuerySet& guests, const RowLists& wishes, NearLists& lists) {
    return sum_work(guests.size(), kRun, [&](std::size_t begin, std::size_t end, Work& work) {
      for (std::size_t guest = begin; guest < end; ++guest)
        visit_rows(guests, guest, wishes[guest], lists, work, draft.first());
    });
  };
  draft.in_pieces(draft.order, table_.stride * table_.stride / 4, [&](std::span<const Row> points) {
    const Foreign foreign = fetch_foreign(draft, points);
    std::vector<RowLists> elsewhere(points.size() / kRun + 1);
    const bool alone = draft.transport().size() == 1;
    draft.work += sum_work(points.size(), kRun, [&](std::size_t begin, std::size_t end, Work& work) {
      Buffer<Row> numbers;
      for (const Row point : points.subspan(begin, end - begin)) {
        gather_candidates(draft, foreign, point, numbers);
        if (!alone) keep_own(draft, numbers, elsewhere[begin / kRun]);
        visit_rows(draft.queries(), point, numbers, draft.lists, work, draft.first());
        work.cycles += 200 + 10 * static_cast<double>(numbers.size());
      }
    });
    if (alone) return;
    std::vector<Wishes> by_rank(draft.transport().size());
    for (std::size_t i = 0; i < points.size(); ++i)
      draft.wish_for(points[i], elsewhere[i / kRun][i % kRun], by_rank);
    draft.consult(by_rank, compare);
  });
  followed_ = std::exchange(table_, {});
}

}  // namespace rankcover
