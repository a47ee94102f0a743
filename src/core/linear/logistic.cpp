#include "core/linear/logistic.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace vouch {

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Each column is a row of the data: a one, then its standardised features, all
// times its sign. The margins are then a plain product.
struct Problem {
  MatrixXd rows;
  View<double> weight;
  VectorXd ridge;
};

double loss(const Problem& problem, const VectorXd& beta) {
  double total = beta.dot(problem.ridge.cwiseProduct(beta)) / 2;
  for (Index i = 0; i < problem.rows.cols(); ++i) {
    const double margin = problem.rows.col(i).dot(beta);
    total += problem.weight[i] *
             (std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin))));
  }
  return total;
}

VectorXd newton_step(const Problem& problem, const VectorXd& beta,
                     const Monitor& monitor) {
  MatrixXd curvature = problem.ridge.asDiagonal();
  VectorXd descent = -problem.ridge.cwiseProduct(beta);
  for (Index i = 0; i < problem.rows.cols(); ++i) {
    if (i % 1024 == 0) monitor(0);
    const auto row = problem.rows.col(i);
    const double miss = 1 / (1 + std::exp(row.dot(beta)));
    descent += problem.weight[i] * miss * row;
    curvature.noalias() +=
        (problem.weight[i] * miss * (1 - miss) * row) * row.transpose();
  }
  return curvature.ldlt().solve(descent);
}

VectorXd minimise(const Problem& problem, const Monitor& monitor) {
  VectorXd beta = VectorXd::Zero(problem.rows.rows());
  double current = loss(problem, beta);
  for (int round = 0; round < 50; ++round) {
    VectorXd step = newton_step(problem, beta, monitor);
    double next = loss(problem, beta + step);
    for (int halving = 0; halving < 10 && !(next <= current); ++halving) {
      step /= 2;
      next = loss(problem, beta + step);
    }
    if (!(next <= current)) break;
    beta += step;
    if (current - next < 1e-9 * (1 + current)) break;
    current = next;
  }
  return beta;
}

}  // namespace

Standard standardise(View<double> x) {
  const auto n = static_cast<double>(x.size());
  double centre = 0;
  for (const double value : x) centre += (value - x[0]) / n;
  if (!x.empty()) centre += x[0];
  double variance = 0;
  for (const double value : x) variance += std::pow(value - centre, 2) / n;
  return {centre, variance > 0 ? std::sqrt(variance) : 1};
}

std::vector<double> fit_logistic(const Columns& x, View<double> sign,
                                 View<double> weight, double penalty,
                                 const Monitor& monitor) {
  require(row_count(x) == sign.size() && sign.size() == weight.size(),
          "labels and features differ in length");
  const auto n = static_cast<Index>(sign.size());
  const auto d = static_cast<Index>(x.size());
  Problem problem{MatrixXd(d + 1, n), weight,
                  VectorXd::Constant(d + 1, penalty)};
  // The intercept's tiny penalty keeps it finite when one label is absent.
  problem.ridge[0] = 1e-8;
  std::vector<Standard> units;
  for (const View<double>& column : x) units.push_back(standardise(column));
  for (Index i = 0; i < n; ++i) {
    problem.rows(0, i) = sign[i];
    for (Index j = 0; j < d; ++j) {
      problem.rows(j + 1, i) =
          sign[i] * (x[j][i] - units[j].centre) / units[j].scale;
    }
  }
  const VectorXd beta = minimise(problem, monitor);
  std::vector<double> coefficients{beta[0]};
  for (Index j = 0; j < d; ++j) {
    coefficients.push_back(beta[j + 1] / units[j].scale);
    coefficients[0] -= coefficients.back() * units[j].centre;
  }
  return coefficients;
}

std::vector<double> linear_scores(View<double> coefficients, const Columns& x) {
  require(coefficients.size() == x.size() + 1, "wrong number of coefficients");
  std::vector<double> scores(row_count(x), coefficients[0]);
  for (std::size_t j = 0; j < x.size(); ++j) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      scores[i] += coefficients[j + 1] * x[j][i];
    }
  }
  return scores;
}

}  // namespace vouch
