[
    sh_test(
        name = guide + "_example_test",
        size = "small",
        srcs = ["example_test.sh"],
        args = ["$(rootpath %s)" % file for file in [guide + ".md"] + examples],
        data = [guide + ".md"] + examples,
        tags = ["host"],
    )
    for guide, examples in {
        "c": [
            "//c_api/examples:camera.c",
            "//c_api/examples:classify.c",
        ],
        "java": ["//java:examples/Classify.java"],
        "migration": ["//java:examples/Migrated.java"],
        "swift": ["//swift:Examples/Classify.swift"],
    }.items()
]
