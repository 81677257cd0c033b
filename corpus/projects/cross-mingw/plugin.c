int service(void);

int start(void)
{
  return service();
}
