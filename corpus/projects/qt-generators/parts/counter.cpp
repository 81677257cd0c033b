#include "counter.h"

#include "moc_counter.cpp"
