#include <stdio.h>

void report(int number)
{
  printf("%d\n", number);
}
