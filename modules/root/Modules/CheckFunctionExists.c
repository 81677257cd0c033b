/* Links only where the function CHECK_FUNCTION_EXISTS does. Projects compile this file by name. */
#ifdef __cplusplus
extern "C"
#endif
char CHECK_FUNCTION_EXISTS(void);

int main(void) { return CHECK_FUNCTION_EXISTS(); }
