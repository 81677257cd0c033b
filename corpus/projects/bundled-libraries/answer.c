#include "features_of_compiler.h"

int answer(const int *Own_RESTRICT half) { return *half * 2 * Own_COMPILER_C_RESTRICT; }
