class Widget;
