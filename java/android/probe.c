/* Stands for the JNI library where there is no NDK. It carries the note that the NDK's start-up
 * code gives every library: the sizes of name and description, the type, "Android" and the API. */
__attribute__((section(".note.android.ident"), used, aligned(4))) static const struct {
  int sizes_and_type[3];
  char name[8];
  int api;
} note = {{8, 4, 1}, "Android", 21};

__attribute__((visibility("default"))) int JNI_OnLoad(void) { return note.api; }
