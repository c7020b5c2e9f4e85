{
  global: JNI_OnLoad; Java_mrt_*; mrt_*;
  local: *;
};
