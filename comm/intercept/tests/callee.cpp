#include "comm/intercept/tests/callee.h"

int callee_double(int value) { return 2 * value; }
int callee_negate(int value) { return -value; }
