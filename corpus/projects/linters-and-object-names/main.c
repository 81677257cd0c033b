int third(void);
int main(void) { return third() - 3; }
