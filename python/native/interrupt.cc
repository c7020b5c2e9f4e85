#include "python/native/interrupt.h"

#include <atomic>

namespace mrt::python {
namespace {

std::atomic<const CancelOnInterrupt*> innermost_work;
std::atomic<int> running_handlers;  // Any thread may get the signal.

}  // namespace

CancelOnInterrupt::CancelOnInterrupt(Cancel cancel, void* handle)
    : cancel_(cancel),
      handle_(PyThread_get_thread_ident() == helpers.main_thread ? handle : nullptr) {
  if (!handle_) return;
  outer_ = innermost_work;
  innermost_work = this;
  struct sigaction action = {};
  action.sa_handler = Handle;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGINT, &action, &previous_);
  if (previous_.sa_handler == SIG_IGN || previous_.sa_handler == SIG_DFL) Disarm();
  if (MayTakeGil(PyErr_CheckSignals) < 0) {  // One that came just before.
    Disarm();
    throw Raised();
  }
}

void CancelOnInterrupt::Handle(int signal) {
  PyErr_SetInterruptEx(signal);
  ++running_handlers;
  for (const CancelOnInterrupt* work = innermost_work; work; work = work->outer_)
    work->cancel_(work->handle_);
  --running_handlers;
}

void CancelOnInterrupt::Disarm() {
  if (!handle_) return;
  struct sigaction latest;
  sigaction(SIGINT, &previous_, &latest);
  if (latest.sa_handler != Handle) sigaction(SIGINT, &latest, nullptr);  // A callback's choice.
  innermost_work = outer_;
  while (running_handlers > 0) {
  }
  handle_ = nullptr;
}

}  // namespace mrt::python
