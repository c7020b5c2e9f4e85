[
    sh_test(
        name = guide + "_example_test",
        size = "small",
        srcs = ["example_test.sh"],
        args = [
            "$(rootpath %s.md)" % guide,
            "$(rootpath %s)" % example,
        ],
        data = [
            guide + ".md",
            example,
        ],
        tags = ["host"],
    )
    for guide, example in {
        "c": "//c_api/examples:classify.c",
        "java": "//java:examples/Classify.java",
        "migration": "//java:examples/Migrated.java",
        "swift": "//swift:Examples/Classify.swift",
    }.items()
]
