// What the library throws. Under MPI, every rank throws the same.
#pragma once

#include <stdexcept>

#define RANKCOVER_API __attribute__((visibility("default")))

namespace rankcover {
inline namespace v0 {

// The message is one line that names the cause and where it lies.
class RANKCOVER_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The rows, the options or a saved index are at fault.
class RANKCOVER_API BadInput : public Error {
 public:
  using Error::Error;
};

}  // namespace v0
}  // namespace rankcover
