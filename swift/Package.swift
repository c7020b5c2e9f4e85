// swift-tools-version: 6.0
import PackageDescription

#if os(macOS)
  // `tools/bazel run //swift:xcframework` puts it here.
  let runtime = Target.binaryTarget(name: "CMrt", path: "CMrt.xcframework")
#else
  let runtime = Target.systemLibrary(name: "CMrt", pkgConfig: "mrt")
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
      resources: [.copy("PrivacyInfo.xcprivacy")],
      linkerSettings: [.linkedLibrary("c++", apple), .linkedLibrary("z", apple)]
    ),
    .executableTarget(name: "Classify", dependencies: ["Mrt"], path: "Examples"),
    .testTarget(name: "MrtTests", dependencies: ["Mrt"]),
  ]
)
