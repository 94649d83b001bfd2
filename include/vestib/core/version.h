#pragma once

#include <string_view>

namespace vestib {

std::string_view version();

}  // namespace vestib
