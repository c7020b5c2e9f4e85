/// A session's state at one moment, from `Session.save()`. It never changes, so any number of the
/// model's sessions and tasks may share one.
public struct Snapshot: Sendable {
  let handle: SnapshotHandle
}
