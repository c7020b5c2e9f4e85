// Factorisations of working tensors (see matrices.h), in LAPACK's formats, which PyTorch exposes.
// Tensors that are passed together have the same batch, and shapes that fit.
#pragma once

#include "cc/ops/context.h"

namespace mrt::ops {

struct Pivoting {
  Tensor pivots;  // int32: the row, counted from 1, that each row was swapped with in its turn.
  Tensor info;    // int32: the first zero on the diagonal of U, counted from 1, or 0.
};

// Leaves U on and above the diagonal, and below it L, whose diagonal is all ones.
Pivoting FactoriseLu(Context& context, const Tensor& matrices, bool pivot);

// Repeats the swaps on the rows of `matrices`, or undoes them. The pivots are row-major.
void SwapRows(Context& context, const Tensor& matrices, const Tensor& pivots, bool undo);

// Reads and replaces the lower triangle. Returns, as int32, the order of the first leading minor
// that is not positive definite, or 0.
Tensor FactoriseCholesky(Context& context, const Tensor& matrices);

enum class Triangle : uint8_t { kLower, kUpper };

// Replaces `right_sides` with the solutions.
void Substitute(Context& context, const Tensor& triangles, const Tensor& right_sides,
                Triangle triangle, bool unit_diagonal);

// Leaves R on and above the diagonal and Householder vectors below it, and returns their factors.
Tensor FactoriseQr(Context& context, const Tensor& matrices);

// Multiplies `matrices` from the left by the Q that FactoriseQr described, or by its adjoint.
void ApplyQ(Context& context, const Tensor& reflectors, const Tensor& factors,
            const Tensor& matrices, bool adjoint);

// Multiplies from the right by the unitary matrix that makes the columns orthogonal, longest first.
// Does the same to `rotations` if that is defined. Returns the lengths: the singular values.
Tensor OrthogonaliseColumns(Context& context, const Tensor& matrices, const Tensor& rotations);

struct Spectrum {
  Tensor values;
  Tensor vectors;  // Undefined unless they were asked for.
};

// Both spoil the matrices. The eigenvalues of Hermitian ones ascend; those of others are complex.
Spectrum DiagonaliseHermitian(Context& context, const Tensor& matrices, bool with_vectors);
Spectrum Diagonalise(Context& context, const Tensor& matrices, bool with_vectors);

}  // namespace mrt::ops
