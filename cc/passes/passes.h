// The rewrites, in the order in which they run. Each keeps the meaning of a function, and each
// lives in the file that its comment names.
#pragma once

#include "cc/base/limits.h"
#include "cc/ir/program.h"
#include "cc/passes/evaluator.h"
#include "cc/passes/mutability.h"

namespace mrt::passes {

struct Environment {
  ir::Program& program;
  OperatorSet& operators;
  const Limits& limits;
  const Mutability& mutability;
  Evaluator& evaluator;
};

// specialize.cc: the method for this one object. Calls are inlined, attributes that are never
// assigned become constants, operators on constant numbers and strings are folded, and branches
// that cannot be taken go. It makes no new tensor or list, so it can run before writes are known.
ir::Function Freeze(const Environment& environment, const ir::Function& method, const Value& self);

// enclosing_modules.cc: a node of no module goes to the innermost that holds those on both sides.
void InferEnclosingModules(const ir::ModuleTable& modules, ir::Function& function);

// avoid_in_place.cc: an in-place operator on a tensor that nothing else refers to becomes pure,
// which frees the later passes from caring about most writes.
void AvoidInPlace(const Environment& environment, ir::Function& function);

// specialize.cc: as Freeze, and also folds the tensors and lists that are never written.
void FoldConstants(const Environment& environment, ir::Function& function);

// layout.cc: the caller is taken not to care in which order results are stored.
void FreeResultLayouts(const Environment& environment, ir::Function& function);

// canonicalize.cc: each spelling of a layer becomes one, by the identities that operators state.
void Canonicalize(const Environment& environment, ir::Function& function);

// merge.cc: an operator that has been called on the same operands already is not called again.
void MergeEqualSteps(const Environment& environment, ir::Function& function);

// update_in_place.cc: a changed copy of the model's state that is stored back is never made.
void UpdateInPlace(const Environment& environment, ir::Function& function);

// int8.cc: float layers between dequantizing and quantizing, as PT2E leaves them, run on integers.
void UseInt8Layers(const Environment& environment, ir::Function& function);

// fold_affine.cc: a BatchNorm, or a constant scale or shift, goes into the layer before it.
void FoldAffine(const Environment& environment, ir::Function& function);

// winograd.cc: convolutions may use Winograd's algorithm, which is faster and rounds more.
void AllowWinograd(const Environment& environment, ir::Function& function);

// pack.cc: convolutions and linear layers with constant weights become the operators in packed.h.
// A convolution takes in the zeros that its input was padded with.
void PackLayers(const Environment& environment, ir::Function& function);

// widen.cc: what lies between the packed layers of a 16-bit model stays in float32.
void Widen(const Environment& environment, ir::Function& function);

// layout.cc: convolutions give channels-last results wherever nothing can tell.
void ChooseLayouts(const Environment& environment, ir::Function& function);

// fuse.cc: a residual sum and an activation go into the last step of the packed operator before.
void FuseEpilogues(const Environment& environment, ir::Function& function);

// halve.cc: layers and attention compute in 16-bit floats, and hand each other their results so.
void Halve(const Environment& environment, ir::Function& function);

// chain.cc: a convolution and the depthwise or pointwise one that alone reads it become one
// operator, which need not make the tensor between them.
void ChainConvolutions(const Environment& environment, ir::Function& function);

// gate.cc: a convolution that alone reads a product takes its factors, as a squeeze-and-excite
// block's scaled image then need not be made.
void FuseGates(const Environment& environment, ir::Function& function);

// pack_operands.cc: recurrent layers and the fused transformer operators get their weights packed,
// and an embedding reads its table from the linear layer that it is tied to.
void PackOperands(const Environment& environment, ir::Function& function);

// compose.cc: elementwise operators that feed each other become one pass over memory.
void ComposeElementwise(const Environment& environment, ir::Function& function);

// join.cc: convolutions whose results are joined along the channels make them side by side. The
// results then alias each other unseen, so no rewrite may follow.
void JoinInPlace(const Environment& environment, ir::Function& function);

// check_facts.cc: each operator's real results are compared with their facts. For tests.
void CheckFacts(const Environment& environment, ir::Function& function);

// dead_code.cc: nodes that have no effect, and whose results are unused, go.
void RemoveDeadCode(ir::Function& function);

}  // namespace mrt::passes
