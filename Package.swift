// swift-tools-version: 6.0
// For apps that add this repository by its URL. swift/Package.swift has the tests and the example.
import PackageDescription

// The commit that a release is tagged on names its XCFramework here.
let release: (url: String, checksum: String)? = nil

#if os(macOS)
  let runtime =
    release.map { Target.binaryTarget(name: "CMrt", url: $0.url, checksum: $0.checksum) }
    ?? .binaryTarget(name: "CMrt", path: "swift/CMrt.xcframework")
#else
  let runtime = Target.systemLibrary(name: "CMrt", path: "swift/Sources/CMrt", pkgConfig: "mrt")
#endif

let apple = BuildSettingCondition.when(platforms: [.iOS, .macOS])

let package = Package(
  name: "Mrt",
  platforms: [.iOS(.v13), .macOS(.v11)],
  products: [.library(name: "Mrt", targets: ["Mrt"])],
  targets: [
    runtime,
    .target(
      name: "Mrt",
      dependencies: ["CMrt"],
      path: "swift/Sources/Mrt",
      resources: [.copy("PrivacyInfo.xcprivacy")],
      linkerSettings: [.linkedLibrary("c++", apple), .linkedLibrary("z", apple)]
    ),
  ]
)
