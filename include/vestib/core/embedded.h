#pragma once

#include <span>
#include <string_view>

namespace vestib {

/// A file compiled into the program by `vestib_embed` (cmake/Modules.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace vestib
