int outer(void);

__declspec(dllexport) int service(void)
{
  return outer();
}

int main(void)
{
  return service();
}
