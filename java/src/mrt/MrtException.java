package mrt;

/**
 * A failure, after which every object stays usable. Each cause has its subclass; this class itself
 * stands for a fault in mrt.
 */
public class MrtException extends RuntimeException {
  private static final long serialVersionUID = 1;

  MrtException(String message) {
    super(message);
  }

  static int check(int status) {
    if (status != CApi.MRT_OK) {
      MrtException failure = of(status, CApi.mrt_last_error());
      failure.initCause(Callback.takeFailure());
      throw failure;
    }
    return status;
  }

  private static MrtException of(int status, String message) {
    switch (status) {
      case CApi.MRT_ERROR_INVALID_ARGUMENT:
        return new InvalidArgument(message);
      case CApi.MRT_ERROR_IO:
        return new Io(message);
      case CApi.MRT_ERROR_MALFORMED_FILE:
        return new MalformedFile(message);
      case CApi.MRT_ERROR_UNSUPPORTED:
        return new Unsupported(message);
      case CApi.MRT_ERROR_MISSING_OPERATOR:
        return new MissingOperator(message);
      case CApi.MRT_ERROR_NOT_FOUND:
        return new NotFound(message);
      case CApi.MRT_ERROR_LIMIT_EXCEEDED:
        return new LimitExceeded(message);
      case CApi.MRT_ERROR_OUT_OF_MEMORY:
        return new OutOfMemory(message);
      case CApi.MRT_ERROR_CANCELLED:
        return new Cancelled(message);
      case CApi.MRT_ERROR_DEADLINE_EXCEEDED:
        return new DeadlineExceeded(message);
      case CApi.MRT_ERROR_MODEL_RAISED:
        return new ModelRaised(message);
      default:
        return new MrtException(message);
    }
  }

  /** An argument is wrong, or an operator refuses a shape, a dtype or an index. */
  public static final class InvalidArgument extends MrtException {
    private static final long serialVersionUID = 1;

    InvalidArgument(String message) {
      super(message);
    }
  }

  /** A file could not be opened or read. */
  public static final class Io extends MrtException {
    private static final long serialVersionUID = 1;

    Io(String message) {
      super(message);
    }
  }

  /** A file is damaged, cut short or inconsistent. */
  public static final class MalformedFile extends MrtException {
    private static final long serialVersionUID = 1;

    MalformedFile(String message) {
      super(message);
    }
  }

  /** A file needs a format, version or feature that mrt does not have. */
  public static final class Unsupported extends MrtException {
    private static final long serialVersionUID = 1;

    Unsupported(String message) {
      super(message);
    }
  }

  /** A model needs operators or classes that this build lacks. The message lists them. */
  public static final class MissingOperator extends MrtException {
    private static final long serialVersionUID = 1;

    MissingOperator(String message) {
      super(message);
    }
  }

  /** There is no such method or key. */
  public static final class NotFound extends MrtException {
    private static final long serialVersionUID = 1;

    NotFound(String message) {
      super(message);
    }
  }

  /** A {@link Model.Limit}, or a fixed one, was reached. */
  public static final class LimitExceeded extends MrtException {
    private static final long serialVersionUID = 1;

    LimitExceeded(String message) {
      super(message);
    }
  }

  /** The system refused memory or a thread. */
  public static final class OutOfMemory extends MrtException {
    private static final long serialVersionUID = 1;

    OutOfMemory(String message) {
      super(message);
    }
  }

  /** {@link Session#cancel} ended the call. */
  public static final class Cancelled extends MrtException {
    private static final long serialVersionUID = 1;

    Cancelled(String message) {
      super(message);
    }
  }

  /** The call ran past its {@linkplain Session#setTimeout timeout}. */
  public static final class DeadlineExceeded extends MrtException {
    private static final long serialVersionUID = 1;

    DeadlineExceeded(String message) {
      super(message);
    }
  }

  /** The model's own code raised an exception. */
  public static final class ModelRaised extends MrtException {
    private static final long serialVersionUID = 1;

    ModelRaised(String message) {
      super(message);
    }
  }
}
