int listed(void) { return 0; }
