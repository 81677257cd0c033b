int named(void) { return 0; }
