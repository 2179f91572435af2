// Your own objects, under your own distance.
//
// How an object is held depends on its type:
// - A string, vector or span of trivially copyable elements is copied, and the distance sees a string view or
//   a span.
// - Any other trivially copyable object is copied.
// - Anything else stays where it is. It must outlive an index, and cannot be saved or go to another rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "rankcover/errors.h"

namespace rankcover {
inline namespace v0 {

using ObjectBytes = std::span<const std::byte>;

// These three are made by objects() and distance_between(), below.

struct ObjectType {
  enum class Form : std::uint8_t { kValue, kSequence, kAddress };

  const std::type_info* identity = &typeid(void);
  Form form = Form::kValue;
  std::size_t bytes = 0;  // Of the object, or of each element of a sequence.
};

struct ObjectRows {
  ObjectType type{};
  std::size_t count = 0;
  std::function<ObjectBytes(std::size_t)> object{};
};

struct Distance {
  ObjectType type{};
  std::function<double(ObjectBytes, ObjectBytes)> measure{};
  bool triangle_inequality = true;
  double rounding = 0;
};

// What a search may assume about a distance.
struct Promises {
  // Without it, an exact search compares all pairs.
  bool triangle_inequality = true;
  // The most by which a computed distance is off, beyond a part in ten million.
  double rounding = 0;
};

namespace detail {

template <class T>
struct Holding {
  static ObjectType type() {
    using enum ObjectType::Form;
    return {&typeid(T), std::is_trivially_copyable_v<T> ? kValue : kAddress, sizeof(T)};
  }
  static ObjectBytes bytes(const T& object) { return std::as_bytes(std::span(std::addressof(object), 1)); }
  static const T& view(ObjectBytes bytes) { return *reinterpret_cast<const T*>(bytes.data()); }
};

template <class View, class Item = typename View::value_type>
struct SequenceHolding {
  static ObjectType type() { return {&typeid(View), ObjectType::Form::kSequence, sizeof(Item)}; }
  static ObjectBytes bytes(View items) { return std::as_bytes(std::span(items)); }
  static View view(ObjectBytes bytes) {
    return {reinterpret_cast<const Item*>(bytes.data()), bytes.size() / sizeof(Item)};
  }
};

template <class Item>
concept Plain = std::is_trivially_copyable_v<Item> && !std::is_same_v<Item, bool>;

template <Plain Item>
struct Holding<std::vector<Item>> : SequenceHolding<std::span<const Item>> {};
template <class Item>
struct Holding<std::span<Item>> : SequenceHolding<std::span<const Item>> {
  static_assert(std::is_trivially_copyable_v<Item>);
};
template <class Char>
struct Holding<std::basic_string<Char>> : SequenceHolding<std::basic_string_view<Char>> {};
template <class Char>
struct Holding<std::basic_string_view<Char>> : SequenceHolding<std::basic_string_view<Char>> {};

}  // namespace detail

template <std::ranges::contiguous_range Range>
[[nodiscard]] ObjectRows objects(const Range& range) {
  using Holding = detail::Holding<std::ranges::range_value_t<Range>>;
  return {Holding::type(), std::ranges::size(range),
          [first = std::ranges::data(range)](std::size_t row) { return Holding::bytes(first[row]); }};
}

// `measure(a, b)` is called from several threads at once. It must give the same either way round, 0 for equal
// objects, and a number from 0 to 1e28.
template <class T, class Measure>
[[nodiscard]] Distance distance_between(Measure measure, Promises promises = {}) {
  using Holding = detail::Holding<T>;
  static_assert(alignof(T) <= 64);
  return {Holding::type(),
          [measure = std::move(measure)](ObjectBytes a, ObjectBytes b) {
            return static_cast<double>(std::invoke(measure, Holding::view(a), Holding::view(b)));
          },
          promises.triangle_inequality, promises.rounding};
}

}  // namespace v0
}  // namespace rankcover
