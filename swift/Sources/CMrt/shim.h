// pkg-config knows where it is.
#include <mrt.h>
