#include "coordinator/checkpoint/checkpoint.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>
#include <random>
#include <thread>

#include "src/core/error.h"

namespace rankcover {
namespace {

// Saving starts a little early, so that a late step still ends within the interval.
constexpr double kDueAt = 0.75;
constexpr double kAimedAt = 0.85;

// The ranks of a killed mpirun live on for a second or two. A file system without locks gets none.
bool lock_within_seconds(std::FILE* file) {
  for (int tries = 0; tries < 100; ++tries) {
    if (flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

}  // namespace

namespace fs = std::filesystem;

Checkpoint::Checkpoint(Transport& transport, const CheckpointRequest& request, bool any_rank_count)
    : transport_(transport),
      request_(request),
      attempt_(broadcast(transport, scramble(std::random_device()()))),
      manifest_{request.settings, any_rank_count ? 0 : transport.size(), {}, {}} {
  agree(transport, [&] {
    if (transport.rank() == 0) open_folder();
  });
  earlier_row_files_ = broadcast(transport, earlier_row_files_);
  try {
    agree(transport, [&] {
      if (!std::ifstream(file("lock")))
        throw InputError("--checkpoint: {} must be shared by all ranks", request.folder.string());
    });
  } catch (const AgreedError&) {
    if (lock_ && !worth_keeping_) erase();
    throw;
  }
}

Checkpoint::~Checkpoint() {
  if (lock_ && !worth_keeping_) erase();
}

void Checkpoint::open_folder() {
  const std::string name = request_.folder.string();
  std::error_code error;
  fs::create_directories(request_.folder, error);
  if (error) throw InputError("--checkpoint: cannot make the folder {}: {}", name, error.message());
  lock_.reset(std::fopen(file("lock").c_str(), "ae"));
  if (!lock_)
    throw InputError("--checkpoint: cannot write in {}: {}", name, std::generic_category().message(errno));
  if (!lock_within_seconds(lock_.get())) throw InputError("--checkpoint: another job is using {}", name);
  // The job that held the lock may have finished meanwhile, and taken the folder with it.
  if (struct stat status{}; fstat(fileno(lock_.get()), &status) == 0 && status.st_nlink == 0)
    return open_folder();
  earlier_ = JobManifest::read(file("job"));
  worth_keeping_ = earlier_.has_value();
  if (earlier_) {
    if (const auto difference = earlier_->difference_from(manifest_)) refuse(*difference);
    earlier_row_files_ = files_named("rows.");
    return;
  }
  // Without a manifest, nothing says whose work these are.
  for (const char* start : {"round", "rows."}) {
    for (const std::string& orphan : files_named(start)) fs::remove(orphan);
  }
}

void Checkpoint::refuse(std::string_view difference) const {
  throw InputError("the checkpoint in {} was made {}; delete it or name another folder to start again",
                   request_.folder.string(), difference);
}

void Checkpoint::identify_input(const LoadedData& data) {
  manifest_.input = fingerprint_of(transport_, data);
  agree(transport_, [&] {
    if (earlier_ && earlier_->input != manifest_.input)
      refuse(fmt::format("from other data: the input {} has changed", data.name));
  });
}

void Checkpoint::replace_hidden_files(const std::vector<fs::path>& files) {
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    for (const std::string& stale : earlier_.value_or(JobManifest()).hidden_files) {
      if (std::error_code gone; fs::path(stale).filename().string().starts_with('.')) fs::remove(stale, gone);
    }
    for (const fs::path& path : files) manifest_.hidden_files.push_back(fs::absolute(path));
    manifest_.write(file("job"));
  });
}

fs::path Checkpoint::file(std::string_view name) const {
  return request_.folder / fmt::format("rankcover.{}", name);
}

fs::path Checkpoint::own_row_file() const {
  return file(fmt::format("rows.{:x}.{}", attempt_, transport_.rank()));
}

fs::path Checkpoint::round_file(std::uint64_t token, std::size_t rank) const {
  return file(fmt::format("round.{:x}.{}", token, rank));
}

std::vector<std::string> Checkpoint::files_named(std::string_view start) const {
  std::vector<std::string> found;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(request_.folder, gone)) {
    if (entry.path().filename().string().starts_with(file(start).filename().string()))
      found.push_back(entry.path());
  }
  return found;
}

void Checkpoint::restart_clock() { saved_at_ = std::chrono::steady_clock::now(); }

double Checkpoint::seconds_since_save() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - saved_at_).count();
}

double Checkpoint::seconds_left() const { return kAimedAt * request_.every_seconds - seconds_since_save(); }

bool Checkpoint::due_here() const {
  return request_.stop_requested() || seconds_since_save() >= kDueAt * request_.every_seconds;
}

void Checkpoint::save_if_due(const std::function<void()>& save, bool forced) {
  enum class Wish : std::uint8_t { kNothing, kSave, kStop };
  const Wish own = forced || due_here() ? Wish::kSave : Wish::kNothing;
  const Wish wish = most_over_ranks(transport_, request_.stop_requested() ? Wish::kStop : own);
  if (wish == Wish::kNothing) return;
  worth_keeping_ = true;
  save();
  if (wish == Wish::kStop) suspend();
  restart_clock();
}

void Checkpoint::stop_if_requested() {
  if (!on_all_ranks(transport_, !request_.stop_requested())) suspend();
}

void Checkpoint::suspend() {
  worth_keeping_ = true;
  throw Suspended(fmt::format("stopped with a checkpoint in {}; run the same command to resume",
                              request_.folder.string()));
}

std::optional<Bytes> Checkpoint::restore_round() {
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    if (const std::optional<Bytes> bytes = read_record(file("round"))) last_round_ = from_wire<Round>(*bytes);
  });
  last_round_ = broadcast(transport_, last_round_);
  if (last_round_.ranks != transport_.size()) return std::nullopt;
  std::optional<Bytes> state;
  agree(transport_, [&] { state = read_record(round_file(last_round_.token, transport_.rank())); });
  if (!on_all_ranks(transport_, state.has_value())) return std::nullopt;
  return state;
}

// The ranks' states count only together, so one small file names the last set that is whole.
void Checkpoint::end_round(const std::function<Bytes()>& state) {
  save_if_due([&] {
    const Round next{scramble(attempt_ + last_round_.token), transport_.size()};
    agree(transport_, [&] { write_record(round_file(next.token, transport_.rank()), state()); });
    agree(transport_, [&] {
      if (transport_.rank() == 0) write_record(file("round"), to_wire(next));
    });
    std::error_code gone;
    for (std::size_t rank = transport_.rank(); rank < last_round_.ranks; rank += transport_.size())
      fs::remove(round_file(last_round_.token, rank), gone);
    last_round_ = next;
  });
}

// Each rank's own file first, since removing a large one takes time.
void Checkpoint::remove() {
  agree(transport_, [&] {
    std::error_code gone;
    fs::remove(own_row_file(), gone);
  });
  worth_keeping_ = false;
}

// The folder stays if it holds anything else.
void Checkpoint::erase() const {
  std::error_code gone;
  for (const char* start : {"job", "round", "rows.", "lock"}) {
    for (const std::string& path : files_named(start)) fs::remove(path, gone);
  }
  if (!fs::is_symlink(request_.folder, gone)) fs::remove(request_.folder, gone);
}

}  // namespace rankcover
