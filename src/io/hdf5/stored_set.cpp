#include "src/io/hdf5/stored_set.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "src/core/error.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

using Axes = std::array<hsize_t, H5S_MAX_RANK>;
using LibraryText = std::unique_ptr<char, decltype(&H5free_memory)>;

// gzip shrinks nothing by much more than a thousand times.
constexpr std::uint64_t kBestCompression = 1 << 16;

Hdf5Id open_set(hid_t file, const std::string& path) {
  Hdf5Id object(H5Oopen(file, path.c_str(), *link_access()));
  return H5Iget_type(*object) == H5I_DATASET ? std::move(object) : Hdf5Id();
}

}  // namespace

std::optional<StoredSet> StoredSet::find(hid_t file, const std::string& path, std::string name) {
  StoredSet found;
  found.name_ = std::move(name);
  found.path_ = path;
  found.set_ = open_set(file, path);
  const std::size_t slash = path.rfind('/');
  found.is_field_ = !found.set_.valid() && slash != std::string::npos;
  if (found.is_field_) found.set_ = open_set(file, found.path_ = path.substr(0, slash));
  if (!found.set_.valid()) return std::nullopt;

  found.value_ = Hdf5Id(H5Dget_type(*found.set_));
  found.element_ = Hdf5Id(H5Tcopy(*found.value_));
  if (found.is_field_) {
    const char* field = path.c_str() + slash + 1;
    const int member =
        H5Tget_class(*found.value_) == H5T_COMPOUND ? H5Tget_member_index(*found.value_, field) : -1;
    if (member < 0) return std::nullopt;
    found.value_ = Hdf5Id(H5Tget_member_type(*found.value_, static_cast<unsigned>(member)));
    found.element_ = Hdf5Id(H5Tcreate(H5T_COMPOUND, H5Tget_size(*found.value_)));
    H5Tinsert(*found.element_, field, 0, *found.value_);
  }

  Axes axes{};
  const int rank = H5Sget_simple_extent_dims(*Hdf5Id(H5Dget_space(*found.set_)), axes.data(), nullptr);
  found.axes_.assign(axes.begin(), axes.begin() + std::max(rank, 0));
  found.shape_.assign(found.axes_.begin(), found.axes_.end());
  if (H5Tget_class(*found.value_) == H5T_ARRAY) {
    const int inner = H5Tget_array_dims2(*found.value_, axes.data());
    found.shape_.insert(found.shape_.end(), axes.begin(), axes.begin() + std::max(inner, 0));
    found.value_ = Hdf5Id(H5Tget_super(*found.value_));
  }
  return found;
}

std::optional<NumberType> StoredSet::number_type() const {
  // h5py stores bool as an enumeration.
  const bool is_bool = H5Tget_class(*value_) == H5T_ENUM && H5Tget_member_index(*value_, "TRUE") >= 0;
  const Hdf5Id type(is_bool ? H5Tget_super(*value_) : H5Tcopy(*value_));
  NumberType number{'b', H5Tget_size(*type), H5Tget_size(*type) > 1 && H5Tget_order(*type) == H5T_ORDER_BE};
  if (H5Tget_class(*type) == H5T_FLOAT) {
    number.family = 'f';
    constexpr std::array<std::size_t, 3> kIeeeBiases{15, 127, 1023};
    if (!number.supported() || H5Tget_ebias(*type) != kIeeeBiases.at(number.bytes / 4)) return std::nullopt;
  } else if (H5Tget_class(*type) != H5T_INTEGER) {
    return std::nullopt;
  } else if (!is_bool) {
    number.family = H5Tget_sign(*type) == H5T_SGN_NONE ? 'u' : 'i';
  }
  if (!number.supported() || H5Tget_precision(*type) != 8 * number.bytes) return std::nullopt;
  return number;
}

std::vector<std::string> StoredSet::fields() const {
  std::vector<std::string> names;
  const int count = H5Tget_class(*value_) == H5T_COMPOUND ? H5Tget_nmembers(*value_) : 0;
  for (int member = 0; member < count; ++member) {
    const LibraryText name(H5Tget_member_name(*value_, static_cast<unsigned>(member)), H5free_memory);
    if (name) names.emplace_back(name.get());
  }
  return names;
}

std::uint64_t StoredSet::bytes() const {
  return element_count(std::array<std::uint64_t, 2>{element_count(shape_), H5Tget_size(*value_)});
}

void StoredSet::prepare(hid_t file) {
  if (axes_.empty()) refuse("it is a single value, not rows");
  const Hdf5Id creation(H5Dget_create_plist(*set_));
  const H5D_layout_t layout = H5Pget_layout(*creation);
  if (layout == H5D_VIRTUAL || H5Pget_external_count(*creation) > 0)
    refuse("its values are in other files; copy them into this one");
  check_filters(*creation);
  if (bytes() == 0) return;

  // The library would invent the values that were never written.
  hsize_t file_size = 0;
  H5Fget_filesize(file, &file_size);
  const std::uint64_t stored = std::min(H5Dget_storage_size(*set_), file_size);
  const char* const incomplete = "its shape promises more values than the file holds";
  if (layout != H5D_CHUNKED) {
    if (stored < bytes()) refuse(incomplete);
    return;
  }
  Axes chunk{};
  H5Pget_chunk(*creation, static_cast<int>(axes_.size()), chunk.data());
  std::vector<std::uint64_t> chunks;
  std::uint64_t chunk_bytes = H5Tget_size(*Hdf5Id(H5Dget_type(*set_)));
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    chunks.push_back((axes_[axis] - 1) / std::max<hsize_t>(1, chunk[axis]) + 1);
    chunk_bytes *= chunk[axis];
  }
  hsize_t written = 0;
  H5Dget_num_chunks(*set_, *Hdf5Id(H5Dget_space(*set_)), &written);
  if (written < element_count(chunks) || bytes() / kBestCompression > stored) refuse(incomplete);

  // Threads read neighbouring rows, so the cache must hold two whole bands of chunks, or each is inflated
  // anew.
  const std::uint64_t cached = 2 * element_count(std::span(chunks).subspan(1));
  const Hdf5Id access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(*access, 16 * cached + 1, cached * chunk_bytes, 0);
  set_ = Hdf5Id();
  set_ = Hdf5Id(H5Dopen2(file, path_.c_str(), *access));
  if (!set_.valid()) refuse(hdf5_failure());
}

void StoredSet::check_filters(hid_t creation) const {
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse(
        fmt::format("it is compressed with {}, for which HDF5_PLUGIN_PATH has no plugin; save it with gzip",
                    shown(name.data())));
  }
}

std::optional<std::uint64_t> StoredSet::plain_offset() const {
  const haddr_t offset = is_field_ ? HADDR_UNDEF : H5Dget_offset(*set_);
  return offset == HADDR_UNDEF ? std::nullopt : std::optional<std::uint64_t>(offset);
}

void StoredSet::read_rows(std::uint64_t first, std::uint64_t count, void* out) const {
  const Axes start{first};
  std::vector<hsize_t> sizes = axes_;
  sizes[0] = count;
  const Hdf5Id in_file(H5Dget_space(*set_));
  const Hdf5Id in_memory(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
  if (H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr) < 0 ||
      H5Dread(*set_, *element_, *in_memory, *in_file, H5P_DEFAULT, out) < 0) {
    refuse("it is damaged: " + hdf5_failure());
  }
}

void StoredSet::read_at(std::uint64_t offset, std::span<char> out) const {
  if (out.empty()) return;
  // The library need not have been built for threads.
  static std::mutex library;
  const std::scoped_lock lock(library);
  begin_hdf5();
  const std::uint64_t row_bytes = bytes() / axes_[0];
  const std::uint64_t first = offset / row_bytes;
  const std::uint64_t count = (offset + out.size() - 1) / row_bytes + 1 - first;
  if (count * row_bytes == out.size()) return read_rows(first, count, out.data());
  Buffer<char> rows(count * row_bytes);
  read_rows(first, count, rows.data());
  std::copy_n(rows.data() + offset % row_bytes, out.size(), out.data());
}

Names StoredSet::read_strings(std::uint64_t first, std::uint64_t count) const {
  if (H5Tget_class(*value_) != H5T_STRING || shape_.size() != 1) refuse("it is not a list of strings");
  if (first + count > shape_[0]) refuse(fmt::format("it has only {} strings", shape_[0]));
  Names names;
  if (count == 0) return names;
  if (H5Tis_variable_str(*value_) > 0) {
    std::vector<char*> texts(count);
    read_rows(first, count, texts.data());
    for (char* text : texts) names.push_back(text == nullptr ? "" : LibraryText(text, H5free_memory).get());
    return names;
  }
  const std::size_t width = H5Tget_size(*value_);
  std::string texts(count * width, '\0');
  read_rows(first, count, texts.data());
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view padded = std::string_view(texts).substr(i * width, width);
    names.push_back(padded.substr(0, padded.find('\0')));
  }
  return names;
}

void StoredSet::refuse(const std::string& what) const { throw InputError("{}: {}", name_, what); }

}  // namespace rankcover
