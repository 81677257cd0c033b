#include "counter.h"
#include "ui_form.h"

#include <QFile>

class Greeter : public Counter
{
  Q_OBJECT
#ifdef WITH_SIGNAL
signals:
  void greeted();
#endif
};

int main()
{
  Greeter greeter;
  emit greeter.greeted();
  return QFile(":/greeting.txt").size() == 6 ? 0 : 1;
}

#include "main.moc"
