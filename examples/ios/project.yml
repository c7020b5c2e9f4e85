# `xcodegen` makes the Xcode project from this.
name: Digits
options:
  bundleIdPrefix: example.mrt
  deploymentTarget: { iOS: "14.0" }
packages:
  Mrt: { path: ../.. }
settings:
  GENERATE_INFOPLIST_FILE: true
  CURRENT_PROJECT_VERSION: 1
  MARKETING_VERSION: "1.0"
  SWIFT_VERSION: "5.0"
targets:
  Digits:
    type: application
    platform: iOS
    sources:
      - App
      - { path: ../../testdata/digits/digits.ptl, buildPhase: resources }
    dependencies: [{ package: Mrt }]
    settings:
      INFOPLIST_KEY_NSCameraUsageDescription: To read digits.
      INFOPLIST_KEY_UILaunchScreen_Generation: true
    scheme: { testTargets: [DigitsTests] }
  DigitsTests:
    type: bundle.unit-test
    platform: iOS
    sources: [Tests]
    dependencies: [{ target: Digits }]
