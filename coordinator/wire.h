// Values as bytes for another rank of the same job. Arrays of plain values travel raw, in one copy.
#pragma once

#include <cstring>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

#include "src/core/buffer.h"

namespace rankcover {

// For messages that are laid out by hand. Both move the pointer on.
template <class T>
void put_raw(std::byte*& out, const T& value) {
  std::memcpy(std::exchange(out, out + sizeof value), &value, sizeof value);
}

template <class T>
[[nodiscard]] T take_raw(const std::byte*& in) {
  T value;
  std::memcpy(&value, std::exchange(in, in + sizeof value), sizeof value);
  return value;
}

// Walks plain values, strings, vectors, pairs and anything with a `serialize(archive)` member.
template <class Derived>
struct WireArchive {
  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

 private:
  template <class T>
  void visit(T& value) {
    auto& self = static_cast<Derived&>(*this);
    if constexpr (std::is_trivially_copyable_v<T>) {
      self.raw(&value, sizeof value);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      std::size_t size = value.size();
      self.raw(&size, sizeof size);
      if (size != value.size()) value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        if (size != 0) self.raw(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& element : value) visit(element);
      }
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else {
      value.serialize(*this);
    }
  }
};

struct WireWriter : WireArchive<WireWriter> {
  std::byte* out = nullptr;  // Null to count the bytes only.
  std::size_t written = 0;

  void raw(const void* data, std::size_t size) {
    if (out != nullptr) std::memcpy(out + written, data, size);
    written += size;
  }
};

struct WireReader : WireArchive<WireReader> {
  const std::byte* in = nullptr;

  void raw(void* data, std::size_t size) {
    std::memcpy(data, in, size);
    in += size;
  }
};

template <class T>
[[nodiscard]] Bytes to_wire(const T& value) {
  auto& unchanged = const_cast<T&>(value);  // One `serialize` serves both directions.
  const auto write_to = [&](std::byte* out) {
    WireWriter writer;
    writer.out = out;
    writer(unchanged);
    return writer.written;
  };
  Bytes bytes(write_to(nullptr));
  write_to(bytes.data());
  return bytes;
}

template <class T>
[[nodiscard]] T from_wire(std::span<const std::byte> bytes) {
  T value{};
  WireReader reader;
  reader.in = bytes.data();
  reader(value);
  return value;
}

}  // namespace rankcover
