exports_files(
    ["operator_table.py"],
    visibility = ["//visibility:public"],
)
