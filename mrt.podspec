# mrt.h, and LibTorch-Lite's C++ API over it. Swift code uses the Swift package instead.

# The commit that a release is tagged on names its XCFramework here. Until then, use :path.
release = nil

Pod::Spec.new do |s|
  s.name = 'mrt'
  s.version = '0.2.0'
  s.summary = 'Runs PyTorch Mobile and TorchScript models on the CPU'
  s.authors = 'The mrt project'
  s.homepage = release ? release.split('/releases/').first : "file://#{__dir__}"
  s.source = release ? { http: release } : { git: __dir__ }
  license = Dir.glob('LICENSE*', base: __dir__).first
  s.license = { text: File.read(File.join(__dir__, license)) } if license

  s.ios.deployment_target = '13.0'
  s.osx.deployment_target = '11.0'
  framework = release ? 'CMrt.xcframework' : 'swift/CMrt.xcframework'
  s.vendored_frameworks = framework
  s.resource_bundles = { 'mrt' => "#{framework}/{PrivacyInfo.xcprivacy,NOTICES.txt}" }
  s.libraries = 'c++', 'z'
end
