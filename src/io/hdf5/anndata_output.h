// Adding elements to an AnnData file, each marked with its encoding.
#pragma once

#include <functional>

#include "src/io/hdf5/hdf5_output.h"

namespace rankcover {

class AnnDataOutput : public Hdf5Output {
 public:
  using Hdf5Output::Hdf5Output;

  void mark(const std::string& path, const char* type, const char* version);
  void mark_csr(const std::string& path, std::uint64_t rows, std::uint64_t columns);
  void add_mapping(const std::string& path);
  void add_element(const std::string& path, const std::string& text);
  void add_element(const std::string& path, std::uint64_t count);
  // `name` is asked for each place in turn.
  void add_names(const std::string& path, std::uint64_t count,
                 const std::function<std::string(std::uint64_t)>& name);
  // With an index and no columns.
  void add_frame(const std::string& path, std::uint64_t rows,
                 const std::function<std::string(std::uint64_t)>& name);
};

}  // namespace rankcover
