#ifndef VOUCH_CORE_BASE_WORK_H
#define VOUCH_CORE_BASE_WORK_H

#include <cstddef>
#include <utility>

#include "core/base/monitor.h"

namespace vouch {

// A budget of arithmetic operations. It counts and never reads a clock, so a
// result that it cuts short is the same on every machine.
class Work {
 public:
  Work(double budget, Monitor monitor)
      : budget_(budget), monitor_(std::move(monitor)) {}

  // False, with nothing spent, when the budget cannot pay.
  bool spend(double operations) {
    poll();
    if (spent_ + operations > budget_) {
      ran_out_ = true;
      return false;
    }
    spent_ += operations;
    return true;
  }

  void poll() const { monitor_((part_ + within_) / parts_); }
  void start_part(std::size_t part, std::size_t parts) {
    part_ = static_cast<double>(part);
    parts_ = static_cast<double>(parts);
    within_ = 0;
  }
  void advance(double share_of_part) { within_ += share_of_part; }
  bool ran_out() const { return ran_out_; }

 private:
  double budget_;
  Monitor monitor_;
  double spent_ = 0;
  double part_ = 0;
  double parts_ = 1;
  double within_ = 0;
  bool ran_out_ = false;
};

}  // namespace vouch

#endif
