// swift-tools-version: 6.0
import PackageDescription

let package = Package(
  name: "Overhead",
  platforms: [.macOS("13.3")],
  dependencies: [.package(name: "Mrt", path: "../../../swift")],
  targets: [
    .executableTarget(
      name: "Overhead", dependencies: [.product(name: "Mrt", package: "Mrt")], path: ".")
  ]
)
