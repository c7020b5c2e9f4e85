// Eigenvalues and eigenvectors, by the QR algorithm. Eigen's own solvers cannot be interrupted.
#include <Eigen/Householder>

#include "cc/ops/copy/copy.h"
#include "cc/ops/linalg/eigen_maps.h"
#include "cc/ops/linalg/factorisations.h"

namespace mrt::ops {
namespace {

constexpr double kRoundoff = std::numeric_limits<double>::epsilon();

// Turns a matrix a into u^H a u, by one unitary matrix u after another. `basis` is their product,
// or is empty if no eigenvectors are wanted.
template <typename T>
struct Similarity {
  using Vector = Eigen::VectorX<T>;

  Similarity(Pacer& pacer, const MatrixMap<T>& a, const MatrixMap<T>& basis)
      : pacer(pacer), a(a), basis(basis), size(a.rows()), sums(size) {}

  // So that no product of a few elements leaves the range of doubles. Returns the divisor.
  double Normalise() {
    const double scale = a.cwiseAbs().maxCoeff();
    if (scale > 0) a /= scale;
    return scale;
  }

  // Mixes the rows and the columns from `first` on, by the reflection that takes `v` to a multiple
  // of the first axis, which it returns. It leaves out the columns before `first`, and of the rows
  // all but those from `top` up to `bottom`.
  double Reflect(Vector& v, int64_t first, int64_t top, int64_t bottom) {
    T factor;
    double length;
    v.makeHouseholderInPlace(factor, length);
    v[0] = 1;
    for (int64_t j = first; j < size; ++j) {
      pacer.Count(v.size());
      auto column = a.col(j).segment(first, v.size());
      column -= factor * v.dot(column) * v;
    }
    const auto mix_columns = [&](MatrixMap<T>& target, int64_t row, int64_t rows) {
      sums.head(rows).setZero();
      for (int64_t j = 0; j < v.size(); ++j) {
        pacer.Count(rows);
        sums.head(rows) += v[j] * target.col(first + j).segment(row, rows);
      }
      for (int64_t j = 0; j < v.size(); ++j) {
        pacer.Count(rows);
        target.col(first + j).segment(row, rows) -=
            Eigen::numext::conj(factor * v[j]) * sums.head(rows);
      }
    };
    mix_columns(a, top, bottom - top);
    if (basis.size() > 0) mix_columns(basis, 0, size);
    return length;
  }

  // Clears column k below the subdiagonal, as far as row `end`.
  void ClearColumn(int64_t k, int64_t end, int64_t top, int64_t bottom) {
    auto column = a.col(k).segment(k + 1, end - k - 1);
    reflector = column;
    column.setZero();
    column[0] = Reflect(reflector, k + 1, top, bottom);
  }

  // The first row of the block that ends at row `last` and has no zero on its subdiagonal.
  int64_t StartOfBlock(int64_t last) {
    for (int64_t k = last; k > 0; --k) {
      const double neighbours = std::abs(a(k - 1, k - 1)) + std::abs(a(k, k));
      if (std::abs(a(k, k - 1)) > kRoundoff * std::max(neighbours, kRoundoff)) continue;
      a(k, k - 1) = 0;
      return k;
    }
    return 0;
  }

  // Calls step(first, last, attempt) on the lowest block that has more than `rows` rows, until
  // there is none.
  template <typename Step>
  void SplitIntoBlocks(int64_t rows, Step step) {
    int64_t attempt = 0;
    for (int64_t last = size - 1; last > 0;) {
      pacer.Count(size);
      const int64_t first = StartOfBlock(last);
      if (last - first < rows) {
        last = first - 1;
        attempt = 0;
        continue;
      }
      MRT_CHECK(++attempt < 300 + 30 * size, "the eigenvalues did not converge");
      step(first, last, attempt);
    }
  }

  Pacer& pacer;
  MatrixMap<T> a;
  MatrixMap<T> basis;
  int64_t size;
  Vector sums;
  Vector reflector;
};

// Multiplies two vectors, as the columns of a matrix, by the rotation [c, -conj(s); s, conj(c)].
template <typename Vector, typename T>
void Rotate(Vector x, Vector y, T c, T s) {
  for (int64_t i = 0; i < x.size(); ++i) {
    const auto old = x[i];
    x[i] = c * old + s * y[i];
    y[i] = Eigen::numext::conj(c) * y[i] - Eigen::numext::conj(s) * old;
  }
}

// One implicit step with Wilkinson's shift, on a real diagonal and subdiagonal.
template <typename T>
void TridiagonalStep(Similarity<T>& m, int64_t first, int64_t last) {
  const auto at = [&](int64_t row, int64_t column) { return std::real(m.a(row, column)); };
  const double half = (at(last - 1, last - 1) - at(last, last)) / 2, link = at(last, last - 1);
  const double shift =
      at(last, last) - link * link / (half + std::copysign(std::hypot(half, link), half));
  double lead = at(first, first) - shift, bulge = at(first + 1, first);
  for (int64_t k = first; k < last; ++k) {
    const double length = std::hypot(lead, bulge);
    const double c = length > 0 ? lead / length : 1, s = length > 0 ? bulge / length : 0;
    const double upper = at(k, k), lower = at(k + 1, k + 1), between = at(k + 1, k);
    const double moved = s * (s * (lower - upper) + 2 * c * between);
    if (k > first) m.a(k, k - 1) = length;
    m.a(k, k) = upper + moved;
    m.a(k + 1, k + 1) = lower - moved;
    m.a(k + 1, k) = lead = c * s * (lower - upper) + (c * c - s * s) * between;
    if (k + 1 < last) {
      bulge = s * at(k + 2, k + 1);
      m.a(k + 2, k + 1) *= c;
    }
    if (m.basis.size() == 0) continue;
    m.pacer.Count(m.size);
    Rotate(m.basis.col(k), m.basis.col(k + 1), c, s);
  }
}

// Francis' step on a Hessenberg matrix: the eigenvalues of the last two rows are its two shifts.
void DoubleShiftStep(Similarity<double>& m, int64_t first, int64_t last, int64_t attempt) {
  MatrixMap<double>& a = m.a;
  double x = a(last, last), y = a(last - 1, last - 1);
  double product = a(last, last - 1) * a(last - 1, last);
  if (attempt % 10 == 0) {  // Some matrices, such as permutations, need a push.
    const double push = std::abs(a(last, last - 1)) + std::abs(a(last - 1, last - 2));
    x = y = x + 0.75 * push;
    product = -0.4375 * push * push;
  }
  const double corner = a(first, first), below = a(first + 1, first);
  m.reflector.resize(3);
  m.reflector << (corner - x) * (corner - y) - product + a(first, first + 1) * below,
      below * ((corner - y) + (a(first + 1, first + 1) - x)), below * a(first + 2, first + 1);
  m.Reflect(m.reflector, first, 0, std::min(first + 3, last) + 1);
  for (int64_t k = first; k + 1 < last; ++k)
    m.ClearColumn(k, std::min(k + 3, last) + 1, 0, std::min(k + 4, last) + 1);
}

// Makes the real Schur form triangular, by a rotation for each of its 2x2 blocks. Real eigenvalues
// stay real, and of a conjugate pair the one above the axis comes first.
void SplitPairs(Pacer& pacer, MatrixMap<Complex128> t, MatrixMap<Complex128> basis) {
  for (int64_t k = 0; k + 1 < t.rows(); ++k) {
    pacer.Count(t.rows());
    const double below = t(k + 1, k).real(), corner = t(k + 1, k + 1).real();
    if (below == 0) continue;
    const double half = (t(k, k).real() - corner) / 2, product = t(k, k + 1).real() * below;
    const double square = half * half + product, root = std::sqrt(std::abs(square));
    const Complex128 lead = square < 0 ? Complex128(half, root) : half + std::copysign(root, half);
    const double length = std::hypot(std::abs(lead), below);
    const Complex128 c = lead / length, s = below / length;
    Rotate(t.col(k), t.col(k + 1), c, s);
    Rotate(t.row(k), t.row(k + 1), std::conj(c), s);
    if (basis.size() > 0) Rotate(basis.col(k), basis.col(k + 1), c, s);
    t(k + 1, k) = 0;
    t(k, k) = corner + lead;
    t(k + 1, k + 1) = square < 0    ? std::conj(t(k, k))
                      : lead == 0.0 ? corner
                                    : corner - product / lead.real();
  }
}

// Replaces the basis in which the matrix is the triangle `t` with its eigenvectors. As LAPACK's,
// they have length 1, and their largest element is real.
void SolveForVectors(Pacer& pacer, const MatrixMap<Complex128>& t, MatrixMap<Complex128> basis) {
  Eigen::VectorXcd x, vector(t.rows());
  for (int64_t k = t.rows() - 1; k >= 0; --k) {
    const Complex128 value = t(k, k);
    if (value.imag() < 0) continue;
    x = -t.col(k).head(k + 1);
    x[k] = 1;
    for (int64_t j = k - 1; j >= 0; --j) {
      pacer.Count(j);
      const double least_gap = kRoundoff * std::max(std::abs(value), kRoundoff);
      const Complex128 gap = t(j, j) - value;
      x[j] /= std::abs(gap) < least_gap ? least_gap : gap;
      if (std::abs(x[j]) > 1e50) x /= std::abs(x[j]);
      x.head(j) -= x[j] * t.col(j).head(j);
    }
    vector.setZero();
    for (int64_t j = 0; j <= k; ++j) {
      pacer.Count(t.rows());
      vector += x[j] * basis.col(j);
    }
    if (value.imag() == 0) {
      vector.imag().setZero();
    } else {
      Eigen::Index largest;
      vector.cwiseAbs2().maxCoeff(&largest);
      vector *= std::conj(vector[largest]);
      vector[largest].imag(0);
    }
    basis.col(k) = vector / vector.norm();
    if (value.imag() > 0) basis.col(k + 1) = basis.col(k).conjugate();
  }
}

Tensor IdentityIf(Context& context, bool wanted, const Tensor& like) {
  const int64_t size = like.size(-1);
  return wanted ? WorkingIdentity(context, like.dtype(), BatchOf(like), size, size) : Tensor();
}

}  // namespace

Spectrum DiagonaliseHermitian(Context& context, const Tensor& matrices, bool with_vectors) {
  const Spectrum spectrum = {
      context.Empty(DType::kFloat64, Extended(BatchOf(matrices), {matrices.size(-1)})),
      IdentityIf(context, with_vectors, matrices)};
  ForEachMatrix(context, matrices, [&]<typename T>(Pacer& pacer, MatrixMap<T> a, int64_t index) {
    Similarity<T> m(pacer, a, MatrixIfDefined<T>(spectrum.vectors, index));
    const double scale = m.Normalise();
    for (int64_t k = 0; k + 1 < m.size; ++k) m.ClearColumn(k, m.size, k + 1, m.size);
    m.SplitIntoBlocks(
        1, [&](int64_t first, int64_t last, int64_t) { TridiagonalStep(m, first, last); });
    auto values = VectorAt<double>(spectrum.values, index);
    values = scale * a.diagonal().real();
    for (int64_t k = 0; k < m.size; ++k) {
      pacer.Count(m.size);
      const int64_t least = std::min_element(&values[k], values.data() + m.size) - values.data();
      std::swap(values[k], values[least]);
      if (with_vectors) m.basis.col(k).swap(m.basis.col(least));
    }
  });
  return spectrum;
}

Spectrum Diagonalise(Context& context, const Tensor& matrices, bool with_vectors) {
  MRT_REQUIRE(!IsComplex(matrices.dtype()), kUnsupported, "not implemented for complex tensors");
  const Tensor scales = context.Empty(DType::kFloat64, BatchOf(matrices));
  const Tensor bases = IdentityIf(context, with_vectors, matrices);
  ForEachMatrixOf<double>(
      context, matrices, [&](Pacer& pacer, const MatrixMap<double>& a, int64_t index) {
        Similarity<double> m(pacer, a, MatrixIfDefined<double>(bases, index));
        scales.mutable_data<double>()[index] = m.Normalise();
        for (int64_t k = 0; k + 2 < m.size; ++k) m.ClearColumn(k, m.size, 0, m.size);
        m.SplitIntoBlocks(2, [&](auto... block) { DoubleShiftStep(m, block...); });
      });
  const Spectrum spectrum = {
      context.Empty(DType::kComplex128, Extended(BatchOf(matrices), {matrices.size(-1)})),
      with_vectors ? ToDType(context, bases, DType::kComplex128) : bases};
  ForEachMatrixOf<Complex128>(
      context, ToDType(context, matrices, DType::kComplex128),
      [&](Pacer& pacer, MatrixMap<Complex128> t, int64_t index) {
        const MatrixMap<Complex128> basis = MatrixIfDefined<Complex128>(spectrum.vectors, index);
        SplitPairs(pacer, t, basis);
        VectorAt<Complex128>(spectrum.values, index) = scales.data<double>()[index] * t.diagonal();
        if (with_vectors) SolveForVectors(pacer, t, basis);
      });
  return spectrum;
}

}  // namespace mrt::ops
