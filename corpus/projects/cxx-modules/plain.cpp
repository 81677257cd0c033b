int expected()
{
  return 16;
}
