// The part of Session that saves and restores its state.
#include "cc/runtime/session.h"

namespace mrt {

std::shared_ptr<const Session::Snapshot> Session::Save() {
  interpreter_.DropFrames();
  state_.Isolate();
  auto snapshot =
      std::make_shared<Snapshot>(Snapshot{model_, methods_, assigned_, state_.Shared()});
  Restore(*snapshot);  // From now on, this session too must copy before it writes.
  return snapshot;
}

void Session::Restore(const Snapshot& snapshot) {
  MRT_CHECK(snapshot.model == model_, "the snapshot is of another model, or of another load of it");
  // Whatever can fail comes before the first change.
  State state = snapshot.state.Shared();
  std::set<Model::Slot> assigned = snapshot.assigned;
  interpreter_.DropFrames();
  state_ = std::move(state);
  methods_ = snapshot.methods;
  assigned_ = std::move(assigned);
}

}  // namespace mrt
