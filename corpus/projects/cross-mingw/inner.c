__declspec(dllexport) int inner(void)
{
  return 0;
}
