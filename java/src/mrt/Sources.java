package mrt;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Makes C sources. The caller releases them. */
final class Sources {
  private Sources() {}

  static long open(File file) {
    long[] source = {0};
    CApi.mrt_source_open_path(file.getPath(), source);
    return source[0];
  }

  static long of(ByteBuffer buffer) {
    ByteBuffer rest = buffer.slice();
    if (rest.isDirect()) {
      long[] source = {0};
      CApi.mrt_source_borrow_memory(
          CApi.AddressOf(rest), rest.capacity(), CApi.Unpinner(), CApi.Pin(buffer), source);
      return source[0];
    }
    if (rest.hasArray()) {
      int size = rest.capacity();
      return read(new ByteArrayInputStream(rest.array(), rest.arrayOffset(), size), size);
    }
    byte[] bytes = new byte[rest.capacity()];
    rest.get(bytes);
    return of(ByteBuffer.wrap(bytes));
  }

  /** It lets the stream's IOException through. */
  static long read(InputStream stream, int sizeHint) {
    long[] source = {0};
    CApi.ReadStream(stream, sizeHint, source);
    return source[0];
  }
}
