#pragma once
#include <QObject>

class Counter : public QObject
{
  Q_OBJECT
};
