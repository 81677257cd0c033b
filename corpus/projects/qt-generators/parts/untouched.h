// moc would reject this class, which has no QObject base.
class Untouched
{
  Q_OBJECT
};
