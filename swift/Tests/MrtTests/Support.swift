import Foundation
import Mrt
import Testing

func testdata(_ path: String) -> URL {
  URL(fileURLWithPath: "../../../testdata/" + path, relativeTo: URL(fileURLWithPath: #filePath))
    .absoluteURL
}

func start(_ name: String) throws -> Session {
  try Session(Model(contentsOf: testdata("models/" + name)), threads: 1)
}

func expectError(
  _ code: MrtError.Code, _ text: String, sourceLocation: SourceLocation = #_sourceLocation,
  _ body: () throws -> Any
) {
  let error = #expect(throws: MrtError.self, sourceLocation: sourceLocation, performing: body)
  #expect(error?.code == code, sourceLocation: sourceLocation)
  #expect(error?.localizedDescription.contains(text) == true, sourceLocation: sourceLocation)
}
