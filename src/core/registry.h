// A list of things that are each described in a file of their own, and named here only once.
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <type_traits>

// Declares the functions that follow `list`, each of which returns an Entry, and defines list() to give their
// entries in that order.
#define RANKCOVER_REGISTRY(Entry, list, ...)                                                     \
  std::type_identity_t<Entry()> __VA_ARGS__;                                                     \
  std::span<const Entry> list() {                                                                \
    static const auto entries =                                                                  \
        std::apply([](auto... each) { return std::array{each()...}; }, std::array{__VA_ARGS__}); \
    return entries;                                                                              \
  }
