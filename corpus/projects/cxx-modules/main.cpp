import shapes;
int expected();

int main()
{
  return perimeter() + sides - expected();
}
