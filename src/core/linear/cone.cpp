#include "core/linear/cone.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <algorithm>
#include <optional>

namespace vouch {

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Support = std::vector<std::size_t>;

struct Search {
  Eigen::Map<const MatrixXd> generators;
  const std::vector<double>& stock;
  Work& work;

  bool pay_for_pass() const {
    const auto size = static_cast<double>(generators.rows());
    const auto count = static_cast<double>(generators.cols());
    return work.spend((size + 2) * (count + size * size) + 1000);
  }

  MatrixXd columns(const Support& support) const {
    MatrixXd chosen(generators.rows(), support.size());
    for (Index j = 0; j < chosen.cols(); ++j) {
      chosen.col(j) = generators.col(static_cast<Index>(support[j]));
    }
    return chosen;
  }

  // The generator in stock with the highest score, if that is above `least`.
  std::optional<std::size_t> best(const VectorXd& score, double least) const {
    std::optional<std::size_t> found;
    for (Index i = 0; i < score.size(); ++i) {
      if (score[i] > least && (stock.empty() || stock[i] > 0)) {
        least = score[i];
        found = i;
      }
    }
    return found;
  }
};

struct Combination {
  Support support;
  VectorXd weights;
};

// Moves to the least squares weights, dropping each that would turn negative.
void settle(const Search& search, const VectorXd& target, Combination& mix) {
  while (!mix.support.empty()) {
    const MatrixXd chosen = search.columns(mix.support);
    const MatrixXd gram = chosen.transpose().lazyProduct(chosen);
    const VectorXd ideal = gram.ldlt().solve(chosen.transpose() * target);
    double step = 1;
    Index blocking = -1;
    for (Index j = 0; j < ideal.size(); ++j) {
      const double room = mix.weights[j] / (mix.weights[j] - ideal[j]);
      if (ideal[j] < 0 && room <= step) {
        step = room;
        blocking = j;
      }
    }
    mix.weights += step * (ideal - mix.weights);
    if (blocking < 0) return;
    const Index last = ideal.size() - 1;
    mix.weights[blocking] = mix.weights[last];
    mix.weights.conservativeResize(last);
    mix.support[blocking] = mix.support.back();
    mix.support.pop_back();
  }
}

// Lawson and Hanson's non-negative least squares. It only proposes: nothing is
// believed until absorbs_rounding() has checked it.
std::optional<Combination> combine(const Search& search,
                                   const VectorXd& target) {
  Combination mix;
  VectorXd residual = target;
  for (Index round = 0; round < 10 * target.size(); ++round) {
    if (!search.pay_for_pass()) break;
    const auto next = search.best(search.generators.transpose() * residual,
                                  1e-7 * residual.norm());
    if (!next) break;
    mix.support.push_back(*next);
    mix.weights.conservativeResize(mix.weights.size() + 1);
    mix.weights[mix.weights.size() - 1] = 0;
    settle(search, target, mix);
    if (mix.support.empty()) break;
    residual = target - search.columns(mix.support) * mix.weights;
    if (residual.norm() < 1e-10 || mix.weights.size() == target.size()) {
      return mix;
    }
  }
  return std::nullopt;
}

// Whatever `mix` leaves of the target, rounding included, is a combination of
// the basis. True if its weights are too small to cancel weights of `margin`.
bool absorbs_rounding(const Search& search, const Support& basis, double margin,
                      const Combination& mix, const VectorXd& target) {
  const MatrixXd inverse = search.columns(basis).partialPivLu().inverse();
  const double gain = inverse.cwiseAbs().sum();
  const double left =
      (target - search.columns(mix.support) * mix.weights).cwiseAbs().sum() +
      1e-13 * (1 + mix.weights.sum());
  return mix.weights.minCoeff() >= 0 && gain < 1e9 && 2 * gain * left < margin;
}

// A basis that takes what it can from `preferred`; shorter if there is none.
Support find_basis(const Search& search, const Support& preferred) {
  Support basis;
  MatrixXd rest = search.generators;
  const auto take = [&](std::size_t at) {
    const VectorXd axis = rest.col(static_cast<Index>(at)).normalized();
    const VectorXd along = rest.transpose() * axis;
    rest.noalias() -= axis * along.transpose();
    basis.push_back(at);
  };
  for (const std::size_t at : preferred) {
    if (rest.col(static_cast<Index>(at)).norm() > 1e-3) take(at);
  }
  while (static_cast<Index>(basis.size()) < rest.rows() &&
         search.pay_for_pass()) {
    const auto next = search.best(rest.colwise().norm().transpose(), 1e-6);
    if (!next) break;
    take(*next);
  }
  return basis;
}

// With ties in the data a target often lies on a face between generators, where
// rounding could put it on either side. Setting aside a little of a whole basis
// makes room.
Support witness_on_face(const Search& search, const Support& face,
                        const VectorXd& target) {
  constexpr double kSetAside = 1e-5;
  Support basis = find_basis(search, face);
  if (static_cast<Index>(basis.size()) < target.size()) return {};
  const VectorXd rest =
      target - kSetAside * search.columns(basis).rowwise().sum();
  const auto mix = combine(search, rest);
  if (!mix || !absorbs_rounding(search, basis, kSetAside, *mix, rest)) {
    return {};
  }
  basis.insert(basis.end(), mix->support.begin(), mix->support.end());
  std::sort(basis.begin(), basis.end());
  basis.erase(std::unique(basis.begin(), basis.end()), basis.end());
  return basis;
}

}  // namespace

std::vector<std::size_t> Cone::witness(const std::vector<double>& target,
                                       const std::vector<double>& stock,
                                       Work& work) const {
  if (size() < dimension_) return {};
  const auto dimension = static_cast<Index>(dimension_);
  const Search search{
      {values_.data(), dimension, static_cast<Index>(size())}, stock, work};
  const VectorXd goal = Eigen::Map<const VectorXd>(target.data(), dimension);
  const auto mix = combine(search, goal);
  if (!mix) return {};
  if (mix->support.size() == dimension_ &&
      absorbs_rounding(search, mix->support, mix->weights.minCoeff(), *mix,
                       goal)) {
    return mix->support;
  }
  return witness_on_face(search, mix->support, goal);
}

}  // namespace vouch
