#include "src/distance/principal_axes.h"

#include <Eigen/QR>
#include <algorithm>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/transforms.h"

namespace rankcover {
namespace {

constexpr std::size_t kMostSampled = 2048;
constexpr std::size_t kMostDirections = 192;
constexpr double kEnoughShare = 0.97;
constexpr double kLeastShare = 0.8;

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

MatrixView view(const Matrix& matrix) {
  const auto columns = static_cast<std::size_t>(matrix.cols());
  return {matrix.data(), static_cast<std::size_t>(matrix.rows()), columns, columns};
}

// Eigen's own product would use only the instructions that every processor has.
Matrix product(const MatrixView& left, const Matrix& right) {
  Matrix result(left.rows, right.cols());
  parallel_ranges(left.rows, 128, [&](std::size_t begin, std::size_t end) {
    MatrixView some = left;
    some.values += begin * left.row_step;
    some.rows = end - begin;
    multiply(some, view(right), &result(static_cast<Eigen::Index>(begin), 0));
  });
  return result;
}

template <class Scalar>
Matrix orthonormalise(const Matrix& directions) {
  using Columns = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::HouseholderQR<Columns> factors(directions.cast<Scalar>());
  Columns basis = Columns::Identity(directions.rows(), directions.cols());
  basis.applyOnTheLeft(factors.householderQ());
  return basis.template cast<float>();
}

// Centres the rows and brings the typical one to unit length. Far rows are first pulled in, so that a few
// outliers neither take the axes nor overflow. Returns the centre.
std::vector<float> standardise(Matrix& rows) {
  const Eigen::Index few = std::min<Eigen::Index>(15, rows.rows());
  Eigen::RowVectorXf centre(rows.cols());
  std::vector<float> values(static_cast<std::size_t>(few));
  for (Eigen::Index column = 0; column < rows.cols(); ++column) {
    for (Eigen::Index i = 0; i < few; ++i)
      values[static_cast<std::size_t>(i)] = rows(i * rows.rows() / few, column);
    std::ranges::nth_element(values, values.begin() + few / 2);
    centre[column] = values[values.size() / 2];
  }
  rows.rowwise() -= centre;
  const Eigen::VectorXf lengths = rows.rowwise().norm();
  values.assign(lengths.begin(), lengths.end());
  std::ranges::nth_element(values, values.begin() + rows.rows() / 2);
  const float typical = std::clamp(values[values.size() / 2], 0x1p-40F, 0x1p40F);
  Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(rows.cols());
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    if (std::isfinite(lengths[i])) {
      rows.row(i) /= std::max(typical, lengths[i] / 4);
    } else {
      rows.row(i).setZero();
    }
    mean += rows.row(i) / static_cast<float>(rows.rows());
  }
  rows.rowwise() -= mean;
  centre += mean * typical;
  return {centre.begin(), centre.end()};
}

}  // namespace

std::optional<PrincipalAxes> find_principal_axes(const Frame& frame, const Points& sample,
                                                 std::uint64_t total_rows) {
  const std::size_t dimensions = frame.dimensions();
  const std::size_t most = std::min(kMostDirections, dimensions / 3 / kVector * kVector);
  // Below this many rows, scanning 8-bit copies of them all costs no more than finding the axes.
  const bool few_rows = total_rows < 4000 + 50 * most || sample.size() < 2 * most;
  if (!frame.euclidean() || most == 0 || few_rows || frame.share() > 0.99) return std::nullopt;

  const Buffer<Row> chosen = sample_rows(sample.size(), std::min(kMostSampled, 16 * most));
  Matrix rows(chosen.size(), dimensions);
  parallel_for(chosen.size(), [&](std::size_t i) {
    std::ranges::copy(frame.encode(sample[chosen[i]], Role::kStored).values,
                      &rows(static_cast<Eigen::Index>(i), 0));
  });
  PrincipalAxes axes{.mean = standardise(rows), .directions = {}};

  // Subspace iteration, from some of the rows themselves. Any orthonormal result is correct; a better one is
  // faster.
  const auto iterate = [&](const Matrix& start) {
    return product(view(rows).transposed(), product(view(rows), start));
  };
  Matrix start(dimensions, most);
  for (Eigen::Index i = 0; i < start.cols(); ++i) start.col(i) = rows.row(i * rows.rows() / start.cols());
  const Matrix directions = orthonormalise<double>(iterate(orthonormalise<float>(iterate(start))));
  if (!directions.allFinite()) return std::nullopt;

  const Eigen::RowVectorXf variances =
      product(view(rows), directions).colwise().squaredNorm() / rows.squaredNorm();
  const auto share = [&](std::size_t count) {
    return variances.head(static_cast<Eigen::Index>(count)).sum();
  };
  if (!(share(most) >= kLeastShare)) return std::nullopt;
  axes.count = kVector;
  while (axes.count < most && share(axes.count) < kEnoughShare) axes.count += kVector;
  axes.lead_share = share(Chart::kMostAxes);
  const Matrix kept = directions.leftCols(static_cast<Eigen::Index>(axes.count));
  axes.directions.assign(kept.data(), kept.data() + kept.size());
  return axes;
}

}  // namespace rankcover
