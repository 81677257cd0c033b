/* Links only where the variable CHECK_VARIABLE_EXISTS does. Projects compile this file by name. */
extern int CHECK_VARIABLE_EXISTS;

int main(void) { return CHECK_VARIABLE_EXISTS; }
