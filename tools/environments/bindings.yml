# What the Java library and the tests of the C package need from conda-forge.
channels: [conda-forge, nodefaults]
dependencies:
  - cmake=4.4.4
  # From version 21 on, javac writes class files that older Android Gradle plugins cannot dex.
  - openjdk=17.0.18
  - swig=4.5.1
