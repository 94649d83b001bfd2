// Included by vec3.h, and again inside each SIMD target's namespace: a function over SIMD packs inlines only
// when it is compiled for their target.

template <class T>
struct Vector3 {
  T x{}, y{}, z{};

  constexpr T& operator[](std::size_t axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr const T& operator[](std::size_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

template <class T>
[[gnu::always_inline]] inline Vector3<T> operator+(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
[[gnu::always_inline]] inline Vector3<T> operator-(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
[[gnu::always_inline]] inline Vector3<T> operator*(const std::type_identity_t<T>& scale,
                                                   const Vector3<T>& v) {
  return {scale * v.x, scale * v.y, scale * v.z};
}

template <class T>
[[gnu::always_inline]] inline T dot(const Vector3<T>& a, const Vector3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
[[gnu::always_inline]] inline Vector3<T> cross(const Vector3<T>& a, const Vector3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
[[gnu::always_inline]] inline T norm(const Vector3<T>& v) {
  using std::sqrt;
  return sqrt(dot(v, v));
}
