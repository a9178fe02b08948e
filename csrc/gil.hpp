// Releasing the GIL and taking it back, in a way that is safe for daemon threads.
//
// Once Python is shutting down, it ends any other thread that asks for the GIL. On Linux that
// unwinds the thread's stack, through destructors that need the GIL, and the whole process aborts.
// pybind11's guards allow that. With these, the thread sleeps until the process has ended, which is
// what Python itself does from 3.14 on.
#pragma once

#include <pybind11/pybind11.h>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

#include <chrono>
#include <thread>

namespace cseval::bindings {

// `call` may ask for the GIL. It must own no Python object, since that would be freed without it.
template <class Call> auto unless_shutting_down(const Call &call) {
#ifdef __GLIBCXX__
  try {
    return call();
  } catch (const abi::__forced_unwind &) {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }
#else
  return call();
#endif
}

// Other threads may run Python while this exists.
class ReleasedGil {
public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil &) = delete;
  ReleasedGil &operator=(const ReleasedGil &) = delete;
  ReleasedGil(ReleasedGil &&) = delete;
  ReleasedGil &operator=(ReleasedGil &&) = delete;
  ~ReleasedGil() { take_back(); }

private:
  friend class HeldGil;
  void take_back() const {
    unless_shutting_down([this] { PyEval_RestoreThread(state_); });
  }
  PyThreadState *state_;
};

// Holds the GIL for a moment, within the scope of a ReleasedGil.
class HeldGil {
public:
  explicit HeldGil(const ReleasedGil &released) { released.take_back(); }
  HeldGil(const HeldGil &) = delete;
  HeldGil &operator=(const HeldGil &) = delete;
  HeldGil(HeldGil &&) = delete;
  HeldGil &operator=(HeldGil &&) = delete;
  ~HeldGil() { PyEval_SaveThread(); }
};

} // namespace cseval::bindings
