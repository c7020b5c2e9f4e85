package org.pytorch;

/** Where a module is asked to run. With mrt, it always runs on the CPU. */
public enum Device {
  /** The CPU. */
  CPU,
  /** The CPU too. */
  VULKAN
}
