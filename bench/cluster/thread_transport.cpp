#include "bench/cluster/thread_transport.h"

#include <omp.h>

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace rankcover {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

struct Seat {
  std::condition_variable wake;
  std::deque<Transport::Message> mail;
  // Its part in the collective under way.
  const std::string* text = nullptr;
  std::vector<Bytes>* outgoing = nullptr;
  std::uint64_t number = 0;
};

struct World {
  std::mutex turn;  // Held by the rank that runs.
  std::vector<Seat> seats;
  std::size_t arrived = 0;
  std::uint64_t barriers = 0;
};

class ThreadTransport final : public CountingTransport {
 public:
  ThreadTransport(World& world, std::size_t rank) : world_(world), rank_(rank), turn_(world.turn) {}

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return world_.seats.size(); }
  std::uint64_t bytes_sent() const override { return tally_.bytes_sent; }

  Tally take_tally() override {
    tally_.cpu_seconds += thread_seconds() - std::exchange(resumed_, thread_seconds());
    return std::exchange(tally_, {});
  }

  std::vector<std::string> all_gather(const std::string& message) override {
    own().text = &message;
    ++tally_.gathers;
    std::vector<std::string> messages;
    visit_all([&](const Seat& seat) { tally_.gathered_bytes += messages.emplace_back(*seat.text).size(); });
    return messages;
  }

  std::uint64_t least(std::uint64_t value) override {
    own().number = value;
    ++tally_.reductions;
    visit_all([&](const Seat& seat) { value = std::min(value, seat.number); });
    return value;
  }

  std::vector<Bytes> all_to_all(std::vector<Bytes> outgoing) override {
    own().outgoing = &outgoing;
    ++tally_.exchanges;
    for (const Bytes& bytes : outgoing) count(bytes, tally_.bytes_sent);
    std::vector<Bytes> incoming;
    visit_all([&](const Seat& seat) {
      count(incoming.emplace_back(std::move((*seat.outgoing)[rank_])), tally_.bytes_received);
    });
    return incoming;
  }

  void post(std::size_t destination, Bytes bytes) override {
    idle_polls_ = 0;
    count(bytes, tally_.bytes_sent);
    world_.seats[destination].mail.push_back({rank_, std::move(bytes)});
    world_.seats[destination].wake.notify_one();
  }

  // A rank that keeps polling and posts nothing is only waiting.
  std::optional<Message> poll() override {
    if (++idle_polls_ > 2) sleep_until([&] { return !own().mail.empty() || (awaited_ && passed()); });
    if (own().mail.empty()) return std::nullopt;
    idle_polls_ = 0;
    Message message = std::move(own().mail.front());
    own().mail.pop_front();
    count(message.bytes, tally_.bytes_received);
    return message;
  }

  bool all_finished() override {
    if (!awaited_) arrive();
    if (!passed()) return false;
    awaited_.reset();
    idle_polls_ = 0;
    return true;
  }

 private:
  Seat& own() { return world_.seats[rank_]; }
  [[nodiscard]] bool passed() const { return world_.barriers > *awaited_; }

  void count(const Bytes& bytes, std::uint64_t& total) {
    tally_.messages += bytes.empty() ? 0 : 1;
    total += bytes.size();
  }

  void arrive() {
    awaited_ = world_.barriers;
    if (++world_.arrived < size()) return;
    world_.arrived = 0;
    ++world_.barriers;
    for (Seat& seat : world_.seats) seat.wake.notify_one();
  }

  void off_the_clock(const std::function<void()>& run) {
    tally_.cpu_seconds += thread_seconds() - resumed_;
    run();
    resumed_ = thread_seconds();
  }

  void sleep_until(const std::function<bool()>& condition) {
    off_the_clock([&] { own().wake.wait(turn_, condition); });
  }

  void visit_all(const std::function<void(const Seat&)>& visit) {
    const auto barrier = [&] {
      arrive();
      own().wake.wait(turn_, [&] { return passed(); });
      awaited_.reset();
    };
    off_the_clock([&] {
      barrier();
      std::ranges::for_each(world_.seats, visit);
      barrier();
    });
  }

  World& world_;
  std::size_t rank_;
  std::unique_lock<std::mutex> turn_;
  std::optional<std::uint64_t> awaited_;  // The barrier that this rank has come to.
  std::size_t idle_polls_ = 0;
  Tally tally_;
  double resumed_ = thread_seconds();
};

}  // namespace

void run_as_threads(std::size_t ranks, const std::function<void(CountingTransport&)>& run) {
  World world{.turn = {}, .seats = std::vector<Seat>(ranks)};
  std::vector<std::jthread> threads;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      omp_set_num_threads(1);
      ThreadTransport transport(world, rank);
      run(transport);
    });
  }
}

}  // namespace rankcover
