int* in_cxx() { return new int(1); }
