#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace vestib {

#include "vestib/core/vec3_algebra.inc"

using Vec3 = Vector3<double>;

inline double angle_between_rad(const Vec3& a, const Vec3& b) {
  return std::atan2(norm(cross(a, b)), dot(a, b));
}

}  // namespace vestib
