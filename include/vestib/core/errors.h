#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace vestib {

/// A place in a user's file. Rows count from 1 as an editor shows them; an empty part is left out.
struct Location {
  std::string file;
  std::size_t row = 0;
  std::string column;
};

/// The input or the command is at fault. The message says what is wrong and what to do.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& location, const std::string& message);
};

/// A bug in vestib.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& message) : std::logic_error("internal error: " + message) {}
};

/// The user asked the work to stop.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace vestib
