// Reading the members of a ZIP archive.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "src/io/input/source.h"

struct zip;

namespace rankcover {

class ZipArchive {
 public:
  explicit ZipArchive(Source source);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::string>& members() const { return members_; }
  [[nodiscard]] bool has(const std::string& member) const;
  // The result may outlive the archive. Its checksum is checked when it is read to the end.
  [[nodiscard]] Source open(const std::string& member) const;

 private:
  std::string name_;
  std::shared_ptr<zip> archive_;
  std::vector<std::string> members_;
};

}  // namespace rankcover
