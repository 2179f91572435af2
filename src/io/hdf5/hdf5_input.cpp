#include "src/io/hdf5/hdf5_input.h"

#include "src/core/error.h"
#include "src/io/hdf5/stored_set.h"

namespace rankcover {
namespace {

constexpr std::size_t kLargestAttribute = 4096;

StoredSet set_at(hid_t file, const std::string& name, const std::string& path) {
  std::optional<StoredSet> set = StoredSet::find(file, path, fmt::format("{} ({})", name, path));
  if (!set) throw InputError("{} has no data set {}", name, path);
  set->prepare(file);
  return std::move(*set);
}

Hdf5Id open_attribute(hid_t file, const std::string& path, const char* attribute) {
  return Hdf5Id(H5Aopen_by_name(file, path.c_str(), attribute, H5P_DEFAULT, *link_access()));
}

std::size_t values_in(const Hdf5Id& attribute) {
  return static_cast<std::size_t>(H5Sget_simple_extent_npoints(*Hdf5Id(H5Aget_space(*attribute))));
}

template <class Value>
std::vector<Value> read_values(const Hdf5Id& attribute, hid_t type) {
  if (!attribute.valid() || values_in(attribute) > kLargestAttribute) return {};
  std::vector<Value> values(values_in(attribute));
  if (H5Aread(*attribute, type, values.data()) < 0) return {};
  return values;
}

}  // namespace

Hdf5Input::Hdf5Input(Source source) : source_(std::move(source)) {
  begin_hdf5();
  const Hdf5Id access = file_access();
  std::string path = name();
  if (!seekable()) {
    Buffer<char> image = source_.read_rest();
    H5Pset_fapl_core(*access, kBatchBytes, false);
    H5Pset_file_image(*access, image.data(), image.size());
    path += "/in memory";  // It must be the name of no file.
  }
  file_ = std::make_shared<Hdf5Id>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  if (!file_->valid()) {
    const std::string cause = hdf5_failure();
    throw InputError("{} is cut short, damaged, or not HDF5: {}", name(), cause.substr(0, cause.find(':')));
  }
}

bool Hdf5Input::has_group(const std::string& path) const {
  return H5Iget_type(*Hdf5Id(H5Oopen(**file_, path.c_str(), *link_access()))) == H5I_GROUP;
}

bool Hdf5Input::has_array(const std::string& path) const {
  return StoredSet::find(**file_, path, "").has_value();
}

std::vector<std::string> Hdf5Input::groups_and_matrices() const {
  std::vector<std::string> paths;
  const auto keep = [](hid_t /*group*/, const char* path, const H5L_info_t* /*link*/, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(path);
    return 0;
  };
  H5Lvisit(**file_, H5_INDEX_NAME, H5_ITER_INC, keep, &paths);
  std::vector<std::string> found;
  const auto add_if_matrix = [&](const std::string& path) {
    const std::optional<StoredSet> set = StoredSet::find(**file_, path, "");
    if (set && set->shape().size() > 1 && set->number_type()) found.push_back(path);
    return set ? set->fields() : std::vector<std::string>();
  };
  for (const std::string& path : paths) {
    if (has_group(path)) found.push_back(path);
    for (const std::string& field : add_if_matrix(path)) add_if_matrix(fmt::format("{}/{}", path, field));
  }
  return found;
}

std::string Hdf5Input::text_attribute(const std::string& path, const char* attribute) const {
  const Hdf5Id stored = open_attribute(**file_, path, attribute);
  const Hdf5Id type(H5Aget_type(*stored));
  if (H5Tget_class(*type) != H5T_STRING || values_in(stored) != 1 || H5Tget_size(*type) > kLargestAttribute)
    return "";
  if (H5Tis_variable_str(*type) <= 0) {
    std::string text(H5Tget_size(*type), '\0');
    H5Aread(*stored, *type, text.data());
    return text.substr(0, text.find('\0'));
  }
  char* text = nullptr;
  H5Aread(*stored, *type, static_cast<void*>(&text));
  const std::unique_ptr<char, decltype(&H5free_memory)> owned(text, H5free_memory);
  return text == nullptr ? "" : text;
}

std::vector<std::uint64_t> Hdf5Input::counts_attribute(const std::string& path, const char* attribute) const {
  return read_values<std::uint64_t>(open_attribute(**file_, path, attribute), H5T_NATIVE_UINT64);
}

std::vector<double> Hdf5Input::numbers_attribute(const std::string& path, const char* attribute) const {
  return read_values<double>(open_attribute(**file_, path, attribute), H5T_NATIVE_DOUBLE);
}

std::uint64_t Hdf5Input::length(const std::string& path) const {
  return set_at(**file_, name(), path).shape()[0];
}

StoredArray Hdf5Input::numbers(const std::string& path) const {
  const auto set = std::make_shared<StoredSet>(set_at(**file_, name(), path));
  const std::optional<NumberType> type = set->number_type();
  if (!type)
    throw InputError("{} does not hold plain numbers; save a matrix of floats or integers", set->name());
  ReadAt read_at = [set](std::uint64_t offset, std::span<char> out) { set->read_at(offset, out); };
  // This way threads need not take turns.
  if (const auto start = seekable() ? set->plain_offset() : std::nullopt) {
    read_at = [file = source_, start](std::uint64_t offset, std::span<char> out) {
      file.read_at(*start + offset, out);
    };
  }
  return {[source = Source(set->name(), set->bytes(), read_at)] { return Source(source); }, *type,
          set->shape()};
}

Names Hdf5Input::strings(const std::string& path, std::uint64_t first, std::uint64_t count) const {
  return set_at(**file_, name(), path).read_strings(first, count);
}

}  // namespace rankcover
