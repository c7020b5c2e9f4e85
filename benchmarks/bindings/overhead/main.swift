// Prints the nanoseconds of each kind of call, as overhead.c does.

import Foundation
import Mrt

func median(_ action: () throws -> Any) rethrows -> UInt64 {
  let (rounds, calls) = (21, 20_000)
  let times = try (0..<rounds).map { _ in
    let start = DispatchTime.now().uptimeNanoseconds
    for _ in 0..<calls { _ = try action() }
    return (DispatchTime.now().uptimeNanoseconds - start) / UInt64(calls)
  }
  return times.sorted()[rounds / 2]
}

let model = try Model(contentsOf: URL(fileURLWithPath: "testdata/models/toolbox.ptl"))
let session = try Session(model, threads: 1)
let elements = [Float](repeating: 0, count: 16)
let tensor = try Tensor(elements, shape: [1, 16])
print(
  "Swift",
  try median { try session.call("count", arguments: [0]) },
  try median { try session.forward(tensor) },
  try median {
    try Array(session.forward(Tensor(elements, shape: [1, 16])).tensor(of: Float.self))
  },
  separator: "|")
