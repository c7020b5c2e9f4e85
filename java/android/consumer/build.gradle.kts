// An app whose plug-in pins PyTorch's artifacts, with the substitution of docs/migration.md.
allprojects {
    configurations.configureEach {
        resolutionStrategy.eachDependency {
            if (requested.group == "org.pytorch") useTarget("mrt:mrt-pytorch-android:0.2.0")
        }
    }
}

val app: Configuration by configurations.creating

dependencies {
    app("org.pytorch:pytorch_android_lite:2.1.0")
    app("org.pytorch:pytorch_android_torchvision_lite:2.1.0")
}

tasks.register("artifacts") {
    doLast { app.files.map { it.name.substringBeforeLast('-') }.sorted().forEach(::println) }
}
