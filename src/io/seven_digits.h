#pragma once

#include <cstddef>
#include <span>

namespace vestib {

/// A number as text. Copying all of it and then stepping on by `length` is faster than copying `length`
/// bytes.
struct alignas(16) NumberText {
  char text[15];
  unsigned char length;
};

/// Each value to 7 significant digits, as printf's %.7g gives them; NaN is empty. Printing is most of the
/// cost of a long result, and general formatters take ten times as long.
void format_seven_digits(std::span<const float> values, NumberText* texts);

}  // namespace vestib
