#include <omp.h>
#include "shipped_export.h"

SHIPPED_EXPORT int threads(void) { return omp_get_max_threads(); }
