#include "comm/intercept/tests/callee.h"

extern "C" [[gnu::visibility("default")]] int call_double(int value) {
    return callee_double(value);
}
extern "C" [[gnu::visibility("default")]] int call_negate(int value) {
    return callee_negate(value);
}
