/**
 * Runs PyTorch Mobile and TorchScript models on the CPU.
 *
 * <p>Load a {@link mrt.Model}, start a {@link mrt.Session} and call it with {@link mrt.Value}s,
 * most of which are {@link mrt.Tensor}s.
 *
 * <p>Closing an object frees its memory at once, or else when the calls that are using it have
 * ended. Objects may be closed in any order, on any thread and more than once; any other use of a
 * closed one throws {@link java.lang.IllegalStateException}. One that is never closed is freed
 * after it becomes garbage. All that mrt refuses is an {@link mrt.MrtException}.
 */
package mrt;
