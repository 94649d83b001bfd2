#include "vestib/core/version.h"

namespace vestib {

std::string_view version() { return VESTIB_VERSION; }

}  // namespace vestib
