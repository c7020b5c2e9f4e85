// Starts from the hope that nothing is ever written, which prunes the training branches that would
// write, and gives up only what the code that remains does write, until nothing new turns up.
#include "cc/passes/find_state.h"

#include "cc/base/interrupt.h"
#include "cc/passes/aliases.h"

namespace mrt::passes {
namespace {

// Returns whether the methods write to anything that was not known to change.
bool FreezeAll(const Environment& environment, const Value& root,
               std::span<FrozenMethod* const> methods, Mutability& mutability) {
  bool news = false;
  for (FrozenMethod* method : methods) {
    if (method->failure) continue;
    try {
      method->frozen = Freeze(environment, *method->as_written, root);
      news |= NoteWrites(method->frozen, mutability);
    } catch (const Error& error) {
      Checkpoint();
      method->failure = error;  // A method that can never run writes nothing.
    }
  }
  return news;
}

}  // namespace

void FindState(const Environment& environment, const Value& root,
               std::span<FrozenMethod* const> methods, Mutability& mutability) {
  constexpr int kMostRounds = 16;
  for (int round = 0; round < kMostRounds; ++round) {
    if (!FreezeAll(environment, root, methods, mutability)) return;
  }
  // Each round may uncover just one more write. A last one assumes nothing, so no news can undo it.
  mutability.NoteWrites(root, kAllWrites);
  const Mutability everything = Mutability::OfEverything();
  FreezeAll({environment.program, environment.operators, environment.limits, everything,
             environment.evaluator},
            root, methods, mutability);
}

}  // namespace mrt::passes
