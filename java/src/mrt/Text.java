package mrt;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Strings to and from UTF-8. JNI's own conversion mangles characters outside the BMP. */
final class Text {
  private Text() {}

  static byte[] encode(String text) {
    return text.getBytes(UTF_8);
  }

  /** Ends each name with a zero. One inside would make C find another file or method. */
  static byte[] encodeNames(String... names) {
    StringBuilder joined = new StringBuilder();
    for (String name : names) {
      if (name.indexOf(0) >= 0) {
        throw new MrtException.InvalidArgument("a name or a path holds a zero character");
      }
      joined.append(name).append('\0');
    }
    return encode(joined.toString());
  }

  static String decode(byte[] bytes) {
    return new String(bytes, UTF_8);
  }
}
