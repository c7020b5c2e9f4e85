# What the Java library needs.
channels: [conda-forge, nodefaults]
dependencies:
  - junit5=5.10.3  # Its console's jar has JUnit 4.
  # From version 21 on, javac writes class files that older Android Gradle plugins cannot dex.
  - openjdk=17.0.18
  - swig=4.5.1
