package android.content.res;

import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;

public class AssetFileDescriptor implements Closeable {
  private final FileInputStream file;
  private final FileDescriptor descriptor;
  private final long offset;
  private final long length;

  AssetFileDescriptor(FileInputStream file, long offset, long length) throws IOException {
    this.file = file;
    descriptor = file.getFD();
    this.offset = offset;
    this.length = length;
  }

  public FileDescriptor getFileDescriptor() {
    return descriptor;
  }

  public long getStartOffset() {
    return offset;
  }

  public long getLength() {
    return length;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
