#include "cc/core/heap.h"

namespace mrt {

// Out of line: it has thousands of call sites, most of them on unwinding paths.
void HeapObject::Release() const noexcept {
  if (Unreference()) const_cast<HeapObject*>(this)->Destroy();
}

}  // namespace mrt
