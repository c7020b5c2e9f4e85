workspace(name = "mrt")

load("//third_party:dependencies.bzl", "mrt_dependencies")

mrt_dependencies()
