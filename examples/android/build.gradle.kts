plugins {
    id("com.android.application") version "8.7.3"
}

android {
    namespace = "example.mrt"
    compileSdk = 35
    defaultConfig {
        minSdk = 21
        targetSdk = 35
        testInstrumentationRunner = "androidx.test.runner.AndroidJUnitRunner"
    }
    buildTypes.getByName("release").isMinifyEnabled = true
    sourceSets.getByName("main").assets.srcDir("../../testdata/digits")

    // So that the model is mapped where it lies in the APK.
    androidResources.noCompress += "ptl"
}

dependencies {
    implementation("mrt:mrt-android:0.2.0")
    implementation("androidx.activity:activity:1.9.3")
    implementation("androidx.camera:camera-camera2:1.4.1")
    implementation("androidx.camera:camera-lifecycle:1.4.1")
    implementation("androidx.camera:camera-view:1.4.1")
    androidTestImplementation("androidx.test:runner:1.6.2")
    androidTestImplementation("junit:junit:4.13.2")
}
