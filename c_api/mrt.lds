{
  global: mrt_*;
  local: *;
};
