{
  global: JNI_OnLoad; Java_mrt_*;
  local: *;
};
