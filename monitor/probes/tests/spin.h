// Work of a known length, in a library that stands for a user's own.
#pragma once

/// Spends this much of the thread's processor time, most of it in the C library.
extern "C" [[gnu::visibility("default")]] void spin_in_library(double seconds);
