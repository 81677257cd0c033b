module shapes;
import scale;

int perimeter()
{
  return sides * length;
}
