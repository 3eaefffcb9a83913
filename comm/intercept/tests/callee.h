#pragma once

extern "C" {
[[gnu::visibility("default")]] int callee_double(int value);
[[gnu::visibility("default")]] int callee_negate(int value);
}
