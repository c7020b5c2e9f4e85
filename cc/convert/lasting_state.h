#pragma once

#include "cc/convert/recorder.h"
#include "cc/runtime/state.h"

namespace mrt {

// A graph can do without state that is only a cache: no input reaches it, and a second call changes
// neither it nor the result.
void RequireNoLastingState(Context& context, const State& state, const Recorder& recorder,
                           const Value& result, FunctionRef<Value()> call_again);

}  // namespace mrt
