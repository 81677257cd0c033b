void start(void)
{
  for (;;) {
  }
}
