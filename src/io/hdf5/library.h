// The care that every call of libhdf5 needs. Only this folder sees that library.
#pragma once

#include <hdf5.h>

#include <string>
#include <utility>

namespace rankcover {

// Owns an identifier of any kind, or a failure's -1.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id() {
    if (valid()) H5Idec_ref(id_);
  }

  [[nodiscard]] bool valid() const { return id_ >= 0; }
  [[nodiscard]] hid_t operator*() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

// Comes before a thread's first call, to keep the library from printing its errors.
void begin_hdf5();
// The innermost cause of this thread's last failure.
[[nodiscard]] std::string hdf5_failure();

// Without locks, which cluster file systems often lack.
[[nodiscard]] Hdf5Id file_access();
// Refuses to follow a link into another file.
[[nodiscard]] Hdf5Id link_access();
// UTF-8 of any length.
[[nodiscard]] Hdf5Id text_type();

}  // namespace rankcover
