package org.pytorch;

import java.util.ArrayList;
import java.util.List;

/**
 * A type as a signature has it, such as {@code Tuple[List[int], Tensor]}. It decides which kind of
 * IValue a list or a dict is, which its items cannot tell if it has none.
 */
final class DeclaredType {
  static final DeclaredType UNKNOWN = new DeclaredType("");

  final String name;
  private final List<DeclaredType> parameters = new ArrayList<>();

  private DeclaredType(String name) {
    this.name = name;
  }

  static DeclaredType parse(String text) {
    List<DeclaredType> open = new ArrayList<>();
    DeclaredType last = new DeclaredType("");
    open.add(last);
    for (String token : text.replace("[", ",[,").replace("]", ",],").split(",")) {
      if (token.equals("[")) {
        open.add(last);
      } else if (token.equals("]") && open.size() > 1) {
        open.remove(open.size() - 1);
      } else if (!token.trim().isEmpty()) {
        last = new DeclaredType(token.trim());
        open.get(open.size() - 1).parameters.add(last);
      }
    }
    return open.get(0).parameter("", 0);
  }

  /** Returns a parameter if this is the container, or an Optional of it; else UNKNOWN. */
  DeclaredType parameter(String container, int index) {
    if (name.equals("Optional") && !parameters.isEmpty()) {
      return parameters.get(0).parameter(container, index);
    }
    return name.equals(container) && index < parameters.size() ? parameters.get(index) : UNKNOWN;
  }
}
