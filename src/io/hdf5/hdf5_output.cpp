#include "src/io/hdf5/hdf5_output.h"

#include <array>
#include <cerrno>

#include "src/io/hdf5/library.h"

namespace rankcover {
namespace {

constexpr hsize_t kChunkValues = 1 << 15;

Hdf5Id type_id(NumberType type) {
  if (type.family == 'f') return Hdf5Id(H5Tcopy(type.bytes == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE));
  if (type == kUint8) return Hdf5Id(H5Tcopy(H5T_STD_U8LE));
  return Hdf5Id(H5Tcopy(type.bytes == 4 ? H5T_STD_I32LE : H5T_STD_I64LE));
}

// A seed may be beyond int64.
Hdf5Id count_type(std::uint64_t value) {
  return Hdf5Id(H5Tcopy(value >> 63 == 0 ? H5T_STD_I64LE : H5T_STD_U64LE));
}

Hdf5Id scalar_space() { return Hdf5Id(H5Screate(H5S_SCALAR)); }

Hdf5Id space_of(const Hdf5Shape& shape) {
  const std::array<hsize_t, 2> sizes{shape.rows.value_or(0), shape.columns.value_or(0)};
  const std::array<hsize_t, 2> most{shape.rows.value_or(H5S_UNLIMITED), sizes[1]};
  return Hdf5Id(H5Screate_simple(shape.columns ? 2 : 1, sizes.data(), most.data()));
}

// Rows and columns; an array with one axis has one column.
std::array<hsize_t, 2> sizes_of(const Hdf5Id& set) {
  std::array<hsize_t, 2> sizes{0, 1};
  H5Sget_simple_extent_dims(*Hdf5Id(H5Dget_space(*set)), sizes.data(), nullptr);
  return sizes;
}

Hdf5Id without_times(hid_t kind) {
  Hdf5Id creation(H5Pcreate(kind));
  H5Pset_obj_track_times(*creation, false);
  return creation;
}

}  // namespace

Hdf5Output::Hdf5Output(const HiddenFile& file, Mode mode) : file_(file) {
  begin_hdf5();
  errno = 0;
  const char* path = file.path().c_str();
  id_ = std::make_shared<Hdf5Id>(
      checked(mode == Mode::kExtend
                  ? H5Fopen(path, H5F_ACC_RDWR, *file_access())
                  : H5Fcreate(path, H5F_ACC_TRUNC, *without_times(H5P_FILE_CREATE), *file_access())));
}

std::int64_t Hdf5Output::checked(std::int64_t result) const {
  if (result < 0) file_.fail(errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? errno : EIO);
  return result;
}

Hdf5Id Hdf5Output::open(const std::string& path) const {
  return Hdf5Id(checked(H5Oopen(**id_, path.c_str(), *link_access())));
}

void Hdf5Output::add_group(const std::string& path) {
  const Hdf5Id group(
      checked(H5Gcreate2(**id_, path.c_str(), H5P_DEFAULT, *without_times(H5P_GROUP_CREATE), H5P_DEFAULT)));
}

void Hdf5Output::add_link(const std::string& path, const std::string& existing) {
  checked(H5Lcreate_hard(**id_, existing.c_str(), **id_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Hdf5Output::remove(const std::string& path) {
  const Hdf5Id access = link_access();
  if (checked(H5Lexists(**id_, path.c_str(), *access)) > 0) checked(H5Ldelete(**id_, path.c_str(), *access));
}

void Hdf5Output::set_attribute(const std::string& path, const char* attribute, const Hdf5Id& type,
                               const Hdf5Id& space, const void* values) {
  const Hdf5Id stored(checked(H5Acreate2(*open(path), attribute, *type, *space, H5P_DEFAULT, H5P_DEFAULT)));
  if (values != nullptr) checked(H5Awrite(*stored, *type, values));
}

void Hdf5Output::set_text(const std::string& path, const char* attribute, const std::string& value) {
  const char* text = value.c_str();
  set_attribute(path, attribute, text_type(), scalar_space(), static_cast<const void*>(&text));
}

void Hdf5Output::set_count(const std::string& path, const char* attribute, std::uint64_t value) {
  set_attribute(path, attribute, count_type(value), scalar_space(), &value);
}

void Hdf5Output::set_counts(const std::string& path, const char* attribute,
                            const std::vector<std::uint64_t>& values) {
  set_attribute(path, attribute, type_id(kInt64), space_of({values.size()}), values.data());
}

Hdf5Id Hdf5Output::add_set(const std::string& path, const Hdf5Id& type, const Hdf5Id& space, bool grows) {
  const Hdf5Id creation = without_times(H5P_DATASET_CREATE);
  if (grows) H5Pset_chunk(*creation, 1, &kChunkValues);
  return Hdf5Id(checked(H5Dcreate2(**id_, path.c_str(), *type, *space, H5P_DEFAULT, *creation, H5P_DEFAULT)));
}

void Hdf5Output::add_text(const std::string& path, const std::string& value) {
  const char* text = value.c_str();
  const Hdf5Id set = add_set(path, text_type(), scalar_space(), false);
  checked(H5Dwrite(*set, *text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(&text)));
  checked(H5Dflush(*set));
}

void Hdf5Output::add_count(const std::string& path, std::uint64_t value) {
  const Hdf5Id set = add_set(path, count_type(value), scalar_space(), false);
  checked(H5Dwrite(*set, *count_type(value), H5S_ALL, H5S_ALL, H5P_DEFAULT, &value));
  checked(H5Dflush(*set));
}

void Hdf5Output::add_numbers(const std::string& path, NumberType type, const Hdf5Shape& shape) {
  add_set(path, type_id(type), space_of(shape), !shape.rows);
}

void Hdf5Output::add_strings(const std::string& path, std::uint64_t count) {
  add_set(path, text_type(), space_of({count}), false);
}

void Hdf5Output::write_values(const std::string& path, std::uint64_t first_row, std::uint64_t count,
                              const Hdf5Id& type, const void* values) {
  if (count == 0) return;
  const Hdf5Id set = open(path);
  const auto [rows, columns] = sizes_of(set);
  const std::array<hsize_t, 2> start{first_row, 0};
  const std::array<hsize_t, 2> sizes{count / columns, columns};
  if (const hsize_t end = first_row + sizes[0]; end > rows) checked(H5Dset_extent(*set, &end));
  const Hdf5Id in_file(H5Dget_space(*set));
  checked(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
  checked(H5Dwrite(*set, *type, *space_of({count}), *in_file, H5P_DEFAULT, values));
  // Closing the set would write what is left, but could not report a failure.
  checked(H5Dflush(*set));
}

void Hdf5Output::write(const std::string& path, std::uint64_t first_row, NumberType type,
                       std::span<const std::byte> rows) {
  write_values(path, first_row, rows.size() / type.bytes, type_id(type), rows.data());
}

void Hdf5Output::write(const std::string& path, std::uint64_t first, const Names& strings) {
  std::vector<std::string> owned(strings.size());
  std::vector<const char*> texts(strings.size());
  for (std::size_t i = 0; i < strings.size(); ++i) texts[i] = (owned[i] = strings[i]).c_str();
  write_values(path, first, texts.size(), text_type(), static_cast<const void*>(texts.data()));
}

void Hdf5Output::fill(const std::string& path, NumberType type, const std::filesystem::path& values) {
  const std::size_t row_bytes = std::max<std::size_t>(1, sizes_of(open(path))[1]) * type.bytes;
  const std::size_t batch_bytes = (kBatchBytes / row_bytes + 1) * row_bytes;
  Source source(values);
  for (std::string_view rows; !(rows = source.peek(batch_bytes)).empty(); source.skip(rows.size()))
    write(path, source.position() / row_bytes, type, std::as_bytes(std::span(rows)));
}

void Hdf5Output::close() {
  checked(H5Fflush(**id_, H5F_SCOPE_LOCAL));
  checked(H5Fclose(id_->release()));
}

}  // namespace rankcover
