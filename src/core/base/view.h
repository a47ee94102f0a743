#ifndef VOUCH_CORE_BASE_VIEW_H
#define VOUCH_CORE_BASE_VIEW_H

#include <cstddef>
#include <stdexcept>
#include <vector>

namespace vouch {

// Borrowed contiguous values; the caller keeps them alive.
template <typename T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <typename U>
  Span(const std::vector<U>& values) : Span(values.data(), values.size()) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) const { return data_[i]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <typename T>
using View = Span<const T>;

// Numeric features of equal length, one view each.
using Columns = std::vector<View<double>>;

// Sizes and indices can come from a damaged saved fit, so they are checked.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

inline std::size_t row_count(const Columns& columns) {
  require(!columns.empty(), "there are no features");
  for (const View<double>& column : columns) {
    require(column.size() == columns[0].size(), "features differ in length");
  }
  return columns[0].size();
}

// Codes count from 1, as in R; anything else, such as NA, is "none".
inline bool is_code(int code, std::size_t size) {
  return code >= 1 && static_cast<std::size_t>(code) <= size;
}

}  // namespace vouch

#endif
